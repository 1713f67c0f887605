package dev.resilience.agent.outbound;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.runtime.Clock;
import dev.resilience.agent.runtime.Environment;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ExchangeTest {
  private static final long MINUTE = 60_000_000_000L;

  @Test
  void aRequestLeavesWithItsPathAndHeadersByteForByte() throws IOException {
    String path = "//a/../b|c?d=%zz";
    String name = "\u00e2\u0082\u00ac"; // The euro sign in UTF-8, one character for each byte.
    Environment environment = new Environment(Clock.SYSTEM);
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Exchange exchange =
            Exchange.connect(
                environment,
                "http",
                "127.0.0.1",
                server.getLocalPort(),
                Exchange.Via.AGENT,
                MINUTE);
        Socket peer = server.accept()) {
      peer.setSoTimeout(60_000);
      peer.getOutputStream().write("HTTP/1.1 204 No Content\r\n\r\n".getBytes(ISO_8859_1));
      InputStream body = new ByteArrayInputStream("hello and more".getBytes(ISO_8859_1));

      Reply reply = exchange.send("PATCH", path, Map.of("Name", List.of(name)), body, 5, 0, MINUTE);
      exchange.close();

      assertThat(reply.status()).isEqualTo(204);
      assertThat(new String(peer.getInputStream().readAllBytes(), ISO_8859_1))
          .isEqualTo(
              "PATCH %s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nName: %s\r\nContent-Length: 5\r\n\r\nhello",
              path, server.getLocalPort(), name);
    }
  }
}

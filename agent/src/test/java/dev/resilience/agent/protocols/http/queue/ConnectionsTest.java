package dev.resilience.agent.protocols.http.queue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.runtime.Clock;
import dev.resilience.agent.runtime.Environment;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionsTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aConnectionThatItsServerClosedOrWroteToIsNotUsedAgain(boolean closes) throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
        Connections connections = new Connections(new Environment(Clock.SYSTEM))) {
      StoredRequest request =
          new StoredRequest(
              "r", false, "POST", "http", "127.0.0.1", listener.getLocalPort(), "/", Map.of(), 0);
      Connections.Connection connection = connections.take(request);
      try (Socket server = listener.accept()) {
        server.getOutputStream().write("HTTP/1.1 204 No Content\r\n\r\n".getBytes(ISO_8859_1));
        connection.exchange.send(
            "POST", "/", Map.of(), InputStream.nullInputStream(), 0, 0, Environment.NEVER);
        assertThat(connections.keep(connection)).isTrue();

        if (closes) {
          server.shutdownOutput();
        } else {
          server.getOutputStream().write("HTTP/1.1 408 Idle\r\n\r\n".getBytes(ISO_8859_1));
        }
        assertThat(connection.isStillOpen()).isFalse();
      }
    }
  }
}

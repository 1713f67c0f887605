package dev.resilience.agent.peers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtocolsTest {
  @ParameterizedTest
  @CsvSource({
    "GET /a?b=c HTTP/1.1|, http",
    "PRI * HTTP/2.0||SM, http",
    "CONNECT a.internal:443 HTTP/1.1|, http-proxy",
    "GET http://a.internal/ HTTP/1.1|, http-proxy",
    "ehlo shop|, smtp",
    "*2|$3|GET|$1|a|, redis",
    "SSH-2.0-JSCH|, ssh",
    "GET key|,"
  })
  void aTextProtocolIsKnownByItsFirstLine(String lines, String protocol) {
    assertThat(Protocols.ofFirstBytes(lines.replace("|", "\r\n"))).isEqualTo(protocol);
  }

  @ParameterizedTest
  @CsvSource({
    "300c020101600702010304008000, ldap",
    "3084000000300201026384, ldap",
    "414d515000000901, amqp",
    "0000000804d2162f, jdbc",
    "3a0000000100000000000000d4070000, mongodb",
    "0000015401416374697665 4d51, jms",
    "0102030405060708,"
  })
  void aBinaryProtocolIsKnownByItsFirstMessage(String hex, String protocol) {
    String bytes = new String(HexFormat.of().parseHex(hex.replace(" ", "")), ISO_8859_1);

    assertThat(Protocols.ofFirstBytes(bytes)).isEqualTo(protocol);
  }

  @Test
  void tlsIsHttpOnlyIfItsGreetingSaysSo() throws Exception {
    assertThat(Protocols.ofFirstBytes(clientHello())).isEqualTo("tls");
    assertThat(Protocols.ofFirstBytes(clientHello("h2", "http/1.1"))).isEqualTo("http");
  }

  private static String clientHello(String... protocols) throws Exception {
    SSLEngine engine = SSLContext.getDefault().createSSLEngine();
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setApplicationProtocols(protocols);
    engine.setSSLParameters(parameters);
    ByteBuffer hello = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
    engine.wrap(ByteBuffer.allocate(0), hello);
    return new String(
        hello.array(), 0, Math.min(hello.position(), Protocols.BYTES_NEEDED), ISO_8859_1);
  }
}

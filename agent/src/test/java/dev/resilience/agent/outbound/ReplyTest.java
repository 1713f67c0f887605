package dev.resilience.agent.outbound;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.agent.Damage;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReplyTest {
  private static final int LIMIT = 1000;
  private static final String SIZED =
      "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello";
  private static final String CHUNKED =
      "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;a=b\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n";

  private static InputStream bytes(String text) {
    return new ByteArrayInputStream(text.getBytes(ISO_8859_1));
  }

  /** Stands for a server that keeps its connection open after the answer. */
  private static InputStream thenSilence(String answer) {
    return new SequenceInputStream(
        bytes(answer),
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw new SocketTimeoutException();
          }

          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            return read();
          }
        });
  }

  private static HttpConnection connection(InputStream answer) throws IOException {
    return new HttpConnection(
        new Socket() {
          @Override
          public InputStream getInputStream() {
            return answer;
          }

          @Override
          public int getSoTimeout() {
            return 0;
          }

          @Override
          public void setSoTimeout(int millis) {}
        });
  }

  private static Reply read(InputStream answer, int limit) throws IOException {
    return connection(answer).receive(limit);
  }

  @ParameterizedTest
  @ValueSource(strings = {SIZED, CHUNKED})
  void anAnswerThatIsCutOffAnywhereIsNotTakenForWhole(String answer) throws IOException {
    assertThat(read(bytes(answer), LIMIT).body()).asString(ISO_8859_1).isEqualTo("hello");
    for (int length = 0; length < answer.length(); length++) {
      InputStream part = bytes(answer.substring(0, length));
      assertThatThrownBy(() -> read(part, LIMIT)).isInstanceOf(EOFException.class);
    }
  }

  @Test
  void aMalformedHeaderLineDoesNotHideTheStatusOrTheOtherHeaders() throws IOException {
    Reply reply = read(bytes("HTTP/1.1 429 \r\nno colon\r\nRetry-After: 7\r\n\r\n"), 0);
    assertThat(reply.status()).isEqualTo(429);
    assertThat(reply.header("retry-after")).isEqualTo("7");
  }

  @Test
  void aBodyThatOnlyTheConnectionsEndDelimitsIsRefusedOnlyWhereItIsWanted() throws IOException {
    assertThat(read(bytes("HTTP/1.0 200 OK\r\n\r\nhello"), 0).status()).isEqualTo(200);
    assertThatThrownBy(() -> read(bytes("HTTP/1.0 200 OK\r\n\r\nhello"), LIMIT))
        .hasMessageContaining("no Content-Length");
  }

  @ParameterizedTest
  @ValueSource(strings = {SIZED, CHUNKED})
  void aDamagedAnswerIsReadWithinItsLimitOrIsAnIoError(String answer) throws IOException {
    int read = 0;
    int refused = 0;
    for (int seed = 0; seed < 5000; seed++) {
      try {
        Reply reply = read(bytes(Damage.to(answer, seed)), LIMIT);
        assertThat(reply.status()).as("seed %d", seed).isBetween(200, 999);
        assertThat(reply.body().length).as("seed %d", seed).isLessThanOrEqualTo(LIMIT);
        read++;
      } catch (ProtocolException | EOFException e) {
        refused++;
      }
    }
    assertThat(Math.min(read, refused)).isGreaterThan(250);
  }

  /** A bar ends a line. */
  @ParameterizedTest
  @CsvSource({
    "true, HTTP/1.1 200 OK|Content-Length: 2||ok",
    "true, HTTP/1.1 204 No Content||",
    "true, HTTP/1.1 201 Created|Transfer-Encoding: chunked||2|ok|0|Trailer: 1||",
    "true, HTTP/1.0 200 OK|Connection: Keep-Alive|Content-Length: 0||",
    "false, HTTP/1.0 200 OK|Content-Length: 0||",
    "false, HTTP/1.1 200 OK|Connection: Close|Content-Length: 0||",
    "false, HTTP/1.1 200 OK||until the end",
    "false, HTTP/1.1 200 OK|Content-Length: 3||ok",
    "false, HTTP/1.1 200 OK|Content-Length: 1||ok",
    "false, HTTP/1.1 200 OK|Transfer-Encoding: chunked||2|ok|0|"
  })
  void aConnectionCanBeUsedAgainOnlyAfterAnAnswerThatEndsExactly(boolean usable, String answer)
      throws IOException {
    HttpConnection connection = connection(thenSilence(answer.replace("|", "\r\n")));
    connection.receive(0);
    assertThat(connection.skipBody() && connection.staysQuiet(1)).isEqualTo(usable);
  }

  /** A bar ends a line. */
  @ParameterizedTest
  @CsvSource({
    "'', H",
    "'', HTTP/1.1 100 Continue||",
    "HTTP/1.1 200 OK|, A: b|",
    "HTTP/1.1 200 OK|Transfer-Encoding: chunked||0|, A: b|",
    "HTTP/1.1 200 OK||, x",
    "HTTP/1.1 200 OK|Transfer-Encoding: chunked||, 1|x|",
    "HTTP/1.1 200 OK|Transfer-Encoding: chunked||, 0"
  })
  void anAnswerThatNeverEndsIsRefused(String start, String repeated) {
    String again = repeated.replace('|', '\n');
    InputStream endless =
        new InputStream() {
          private int count;

          @Override
          public int read() {
            return again.charAt(count++ % again.length());
          }

          @Override
          public int read(byte[] into, int offset, int length) {
            into[offset] = (byte) read();
            return 1;
          }
        };
    InputStream answer = new SequenceInputStream(bytes(start.replace('|', '\n')), endless);
    assertThatThrownBy(() -> read(answer, LIMIT)).isInstanceOf(ProtocolException.class);
  }
}

package dev.resilience.agent.protocols.http.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.agent.runtime.OwnFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RequestFormatTest {
  private static byte[] fixture() throws IOException {
    try (InputStream in = RequestFormatTest.class.getResourceAsStream("version-1.request")) {
      return in.readAllBytes();
    }
  }

  @Test
  void aFileOfVersionOneIsStillReadAndWrittenAlike(@TempDir Path folder) throws IOException {
    StoredRequest request = decode(fixture());

    assertThat(
            List.of(
                request.rule, request.method, request.scheme, request.target(), request.resource))
        .containsExactly("orders", "PATCH", "https", "orders.example:8443", "/orders/7?notify=1");
    assertThat(request.safeToRepeat).isTrue();
    assertThat(request.headers)
        .isEqualTo(Map.of("Idempotency-Key", List.of("k-7"), "X-Tag", List.of("a", "é")));
    Path file = Files.write(folder.resolve("request"), fixture());
    byte[] body;
    try (InputStream in = RequestFormat.openBody(file, request)) {
      body = in.readNBytes(request.bodyLength);
    }
    assertThat(body).containsExactly(0, 1, 0xff);
    Path again = folder.resolve("again");
    OwnFiles.write(again, RequestFormat.encode(request, body));
    assertThat(again).hasBinaryContent(fixture());
  }

  @Test
  void anotherVersionIsNamed() throws IOException {
    byte[] bytes = fixture();
    bytes[7] = 2;
    assertThatThrownBy(() -> decode(bytes)).hasMessageContaining("unknown format version 2");
  }

  @Test
  void everyFlippedBitAndEveryOtherLengthIsNoticed() throws IOException {
    byte[] whole = fixture();
    for (int bit = 0; bit < whole.length * 8; bit++) {
      byte[] flipped = whole.clone();
      flipped[bit / 8] ^= (byte) (1 << (bit % 8));
      assertUnreadable(flipped);
    }
    for (int length = 0; length < whole.length + 20; length++) {
      if (length != whole.length) {
        assertUnreadable(Arrays.copyOf(whole, length));
      }
    }
  }

  @Test
  void garbageUnderAGoodChecksumIsUnreadableOrOneWellFormedRequest() throws IOException {
    Random random = new Random(3);
    byte[] whole = fixture();
    int read = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] bytes = whole.clone();
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        bytes[8 + random.nextInt(bytes.length - 12)] = (byte) random.nextInt();
      }
      ByteBuffer.wrap(bytes)
          .putInt(bytes.length - 4, RequestFormat.checksum(bytes, bytes.length - 4));
      try {
        StoredRequest request = decode(bytes);
        assertThat(request.method + request.target() + request.resource)
            .doesNotContainAnyWhitespaces();
        assertThat(request.headers.toString()).doesNotContain("\r", "\n", "\0");
        read++;
      } catch (RequestFormat.UnreadableException expected) {
        // Anything else fails the test.
      }
    }
    assertThat(read).isBetween(100, 19_000);
  }

  @Test
  void theHeadersOfTheApplicationsConnectionAreNotKept() {
    Map<String, List<String>> headers = new HashMap<>();
    for (String name :
        List.of("Transfer-Encoding", "content-length", "Proxy-Authorization", "Expect", "Accept")) {
      headers.put(name, List.of("1"));
    }
    assertThat(new StoredRequest("r", false, "POST", "http", "::1", 80, "/", headers, 0).headers)
        .containsOnlyKeys("Accept");
  }

  private static StoredRequest decode(byte[] bytes) throws IOException {
    return RequestFormat.decode(new ByteArrayInputStream(bytes));
  }

  private static void assertUnreadable(byte[] bytes) {
    assertThatThrownBy(() -> decode(bytes)).isInstanceOf(RequestFormat.UnreadableException.class);
  }
}

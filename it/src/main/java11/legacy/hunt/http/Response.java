package legacy.hunt.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A response that has been read to its end. */
final class Response {
  static final String FALLBACK_HEADER = "Resilience-Fallback";

  final int status;
  final boolean isFromFallback;
  final String body;

  Response(int status, boolean isFromFallback, @Nullable String body) {
    this.status = status;
    this.isFromFallback = isFromFallback;
    this.body = body == null ? "" : body;
  }

  /** Reads the stream, and closes it. */
  static Response read(int status, boolean isFromFallback, @Nullable InputStream body)
      throws IOException {
    try (InputStream in = body) {
      return new Response(
          status, isFromFallback, in == null ? null : new String(in.readAllBytes(), UTF_8));
    }
  }
}

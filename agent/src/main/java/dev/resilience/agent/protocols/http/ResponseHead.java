package dev.resilience.agent.protocols.http;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The status and the headers of a response. A healthy call seldom needs the headers, so they are
 * read only when asked for.
 */
public final class ResponseHead {
  public final int status;
  private final Supplier<HeaderMap> headers;

  public ResponseHead(int status, Supplier<HeaderMap> headers) {
    this.status = status;
    this.headers = headers;
  }

  public HeaderMap headers() {
    return headers.get();
  }

  /** Whether a response of this type is a stream of server-sent events, which need never end. */
  public static boolean isEventStream(@Nullable String contentType) {
    String type = "text/event-stream";
    return contentType != null && contentType.regionMatches(true, 0, type, 0, type.length());
  }
}

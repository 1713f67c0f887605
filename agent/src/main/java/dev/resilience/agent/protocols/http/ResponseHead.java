package dev.resilience.agent.protocols.http;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The status and the headers of a response. A healthy call seldom needs the headers, so they are
 * read only when asked for.
 */
public final class ResponseHead {
  public final int status;

  /** Whether the client has answered by itself, as from its cache, and no server has. */
  final boolean isClientsOwn;

  private final Supplier<HeaderMap> headers;

  public ResponseHead(int status, Supplier<HeaderMap> headers) {
    this(status, headers, false);
  }

  public ResponseHead(int status, Supplier<HeaderMap> headers, boolean isClientsOwn) {
    this.status = status;
    this.isClientsOwn = isClientsOwn;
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

package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.protocols.http.BodyParts;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.TimeUnit;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.BufferedSource;
import okio.ForwardingSource;
import okio.Okio;
import okio.Timeout;
import org.jspecify.annotations.Nullable;

/** What OkHttp's bodies need to be sent again, and to be read through the agent. */
final class Bodies {
  /** As long as the client itself waits for the rest of a body that is closed. */
  private static final long DRAIN_MILLIS = 100;

  private static final BodyParts PARTS = new BodyParts(Bodies::vouchesForItself, "okhttp3.");

  private Bodies() {}

  /**
   * Only the client's own bodies are known to start over. Any other says so by default, whatever it
   * reads from.
   */
  private static boolean vouchesForItself(Object part) {
    String type = part.getClass().getName();
    return (!(part instanceof RequestBody)
        || ((type.startsWith("okhttp3.") || type.startsWith("retrofit2.RequestBuilder$"))
            && !isOneShot((RequestBody) part)));
  }

  static boolean isReplayable(@Nullable RequestBody body) {
    return PARTS.canStartOver(body);
  }

  private static boolean isOneShot(RequestBody body) {
    try {
      return (Boolean) RequestBody.class.getMethod("isOneShot").invoke(body);
    } catch (ReflectiveOperationException beforeThreeFourteen) {
      return false;
    }
  }

  /** The response with its body read from this stream. */
  static Response replace(Response response, ResponseBody body, InputStream content) {
    BufferedSource own = body.source();
    ForwardingSource source =
        new ForwardingSource(Okio.source(content)) {
          @Override
          public Timeout timeout() {
            return own.timeout();
          }

          @Override
          public void close() throws IOException {
            if (!own.timeout().hasDeadline()) {
              own.timeout().deadline(DRAIN_MILLIS, TimeUnit.MILLISECONDS);
            }
            super.close();
          }
        };
    return response
        .newBuilder()
        .body(ResponseBody.create(body.contentType(), body.contentLength(), Okio.buffer(source)))
        .build();
  }
}

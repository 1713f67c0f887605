package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.clients.PrivateField;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.TimeUnit;
import okhttp3.MultipartBody;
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

  private Bodies() {}

  /**
   * Only the client's own bodies are known to start over. Any other says so by default, whatever it
   * reads from.
   */
  static boolean isReplayable(@Nullable RequestBody body) {
    if (body instanceof MultipartBody) {
      return ((MultipartBody) body).parts().stream().allMatch(part -> isReplayable(part.body()));
    }
    if (body == null) {
      return true;
    }
    String type = body.getClass().getName();
    if (type.startsWith("retrofit2.RequestBuilder$")) {
      PrivateField<RequestBody> delegate = PrivateField.ifAny(body.getClass(), "delegate");
      return delegate != null && isReplayable(delegate.get(body));
    }
    return type.startsWith("okhttp3.") && !isOneShot(body);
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

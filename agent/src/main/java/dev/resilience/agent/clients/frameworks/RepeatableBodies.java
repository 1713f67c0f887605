package dev.resilience.agent.clients.frameworks;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.weave.Fields;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Is woven where Spring or Feign hands a request to its client. They stream every body, even a
 * string, so the client cannot tell which ones are worth a {@link StreamedCopy}.
 */
public final class RepeatableBodies {
  private static final ThreadLocal<Boolean> SENDING = new ThreadLocal<>();

  private RepeatableBodies() {}

  /** A body of Spring's can be written again if Spring says so, or has it in memory. */
  static ReceiverAdapter ofSpring() {
    return request -> {
      Object body = Fields.read(request, "body");
      boolean isRepeatable =
          body != null
              ? Objects.equals(Fields.get(body, "repeatable"), true)
              : Fields.read(request, "bodyStream") != null
                  || Fields.read(request, "bufferedOutput") != null;
      return isRepeatable ? beginSending() : null;
    };
  }

  /** Each of Feign's bodies is a byte array. */
  static ReceiverAdapter ofFeign() {
    return client -> beginSending();
  }

  /** Whether Retrofit or Spring has made this body object for a client, and can write it again. */
  public static boolean include(Object body) {
    String type = body.getClass().getName();
    // Spring says itself whether its body is repeatable, and the client checks a known length.
    return type.startsWith("retrofit2.RequestBuilder$")
        || (type.startsWith("org.springframework.http.client.")
            && !Objects.equals(Fields.get(body, "contentLength"), -1L));
  }

  /** Whether the current thread is handing over a body that could be written again. */
  public static boolean isSendingOne() {
    return SENDING.get() != null;
  }

  private static @Nullable ResilienceCall beginSending() {
    if (isSendingOne()) {
      return null;
    }
    SENDING.set(true);
    return new OnExit(null, (response, thrown) -> SENDING.remove());
  }
}

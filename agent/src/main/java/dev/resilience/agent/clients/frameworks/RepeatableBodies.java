package dev.resilience.agent.clients.frameworks;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Is woven where Spring or Feign hands a request to its client. They stream every body, even a
 * string, so the client cannot tell which ones are worth a {@link StreamedCopy}.
 */
public final class RepeatableBodies implements Adapter {
  private static final ThreadLocal<Boolean> SENDING = new ThreadLocal<>();

  private final Predicate<@Nullable Object> hasOne;

  private RepeatableBodies(Predicate<@Nullable Object> hasOne) {
    this.hasOne = hasOne;
  }

  /** A body of Spring's can be written again if Spring says so, or has it in memory. */
  static Adapter ofSpring() {
    return new RepeatableBodies(
        request -> {
          Object body = Fields.read(request, "body");
          return body != null
              ? Objects.equals(Fields.get(body, "repeatable"), true)
              : Fields.read(request, "bodyStream") != null
                  || Fields.read(request, "bufferedOutput") != null;
        });
  }

  /** Each of Feign's bodies is a byte array. */
  static Adapter ofFeign() {
    return new RepeatableBodies(client -> true);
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

  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object sender, @Nullable Object @Nullable [] arguments) {
    if (!hasOne.test(sender) || isSendingOne()) {
      return null;
    }
    SENDING.set(true);
    return new OnExit(null, (response, thrown) -> SENDING.remove());
  }
}

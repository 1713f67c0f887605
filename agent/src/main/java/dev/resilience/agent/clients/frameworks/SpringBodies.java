package dev.resilience.agent.clients.frameworks;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Is woven where Spring hands a request to its client. Spring streams every body, even a string, so
 * the client cannot tell which ones are worth a {@link StreamedCopy}.
 */
public final class SpringBodies implements Adapter {
  private static final ThreadLocal<Boolean> SENDING = new ThreadLocal<>();

  /**
   * Whether the current thread is handing over a body that Spring calls repeatable or has in
   * memory.
   */
  public static boolean isSendingOne() {
    return SENDING.get() != null;
  }

  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object request, @Nullable Object @Nullable [] arguments) {
    Object body = Fields.read(request, "body");
    boolean isRepeatable =
        body != null
            ? Objects.equals(Fields.get(body, "repeatable"), true)
            : Fields.read(request, "bodyStream") != null
                || Fields.read(request, "bufferedOutput") != null;
    if (!isRepeatable || isSendingOne()) {
      return null;
    }
    SENDING.set(true);
    return new OnExit(null, (response, thrown) -> SENDING.remove());
  }
}

package dev.resilience.agent.spi;

import dev.resilience.rules.Rule;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** An {@link Operation} whose outcome comes after its method has returned. */
public interface AsyncOperation {
  /** The eventual outcome of what the body returned. */
  default CompletionStage<?> eventual(Object returned) {
    return (CompletionStage<?>) returned;
  }

  /** Stops the attempt that the body began. */
  default void cancel(Object returned, boolean mayInterrupt) {
    if (returned instanceof Future) {
      ((Future<?>) returned).cancel(mayInterrupt);
    }
  }

  /** Whether a timeout or a lost race cancels what the body returned, or lets it run on. */
  default boolean timeoutCancels(Rule rule) {
    return true;
  }

  /** Whether the caller gets what the body returned on its thread, in place of {@link #promise}. */
  default boolean handsOver(CallView call, Object returned) {
    return false;
  }

  /** Whether this object copes with attempts that overlap, as those of a hedge do. */
  default boolean runsSideBySide() {
    return false;
  }

  /**
   * What the method returns, given the future of the whole call. Cancelling that stops the call.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  default Object promise(CompletableFuture<@Nullable Object> outcome) {
    return outcome;
  }
}

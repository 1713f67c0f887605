package dev.resilience.agent.guard.drive;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.StartsAttempts;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The one attempt of {@link StartsAttempts} that no rule enforces. */
@SuppressWarnings("FutureReturnValueIgnored")
final class UnenforcedAttempt {
  private UnenforcedAttempt() {}

  /** Returns the future of the call. */
  static <T extends Operation & StartsAttempts> Object run(
      FrameStack stack,
      ShadowDriver shadows,
      Environment environment,
      T operation,
      @Nullable AttemptRecord outer) {
    CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();
    operation.follow(outcome);
    AttemptRecord around = outer != null || stack.top == null ? outer : stack.top.record();
    WatchedFrame frame = new WatchedFrame(stack, environment, operation, null);
    frame.record = new AttemptRecord(around, null, shadows);
    Outcome begun =
        frame.run(Environment.NEVER, shadows, () -> operation.attempt(Environment.NEVER));
    if (begun.result == null) {
      shadows.abandon();
      outcome.completeExceptionally(begun.thrown);
      return outcome;
    }
    CompletableFuture<?> attempt = (CompletableFuture<?>) begun.result;
    attempt.whenComplete(
        (result, thrown) -> {
          environment.contained(() -> shadows.end(result, thrown, null)).run();
          if (thrown != null) {
            outcome.completeExceptionally(thrown);
          } else if (!outcome.complete(result) && result != null) {
            operation.discard(result);
          }
        });
    outcome.whenComplete(
        (result, thrown) -> {
          if (!attempt.isDone()) {
            attempt.cancel(true);
          }
        });
    operation.listening(attempt);
    return outcome;
  }
}

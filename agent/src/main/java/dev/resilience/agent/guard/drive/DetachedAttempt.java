package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.spi.StartsAttempts;
import org.jspecify.annotations.Nullable;

/** Runs an attempt from outside its woven method: on a pool, on a worker, or as a hedge. */
final class DetachedAttempt {
  private DetachedAttempt() {}

  /** Runs the attempt's body on the current thread, up to the call's deadline. */
  static Outcome run(Call call, AttemptRecord record) {
    if (call.guard().environment.now() >= call.deadline()) {
      return Outcome.timedOut(); // The attempt has waited too long for a thread.
    }
    return WatchedFrame.run(call, call.operation(), call.deadline(), record, () -> reenter(call));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The driver follows what an attempt returns.
  private static @Nullable Object reenter(Call call) throws Throwable {
    @Nullable Object[] replacements = call.operation().beforeAttempt(call);
    if (call.operation() instanceof StartsAttempts) {
      return ((StartsAttempts) call.operation()).attempt(call.deadline());
    }
    return call.operation()
        .woven
        .invoke(call.receiver(), replacements != null ? replacements : call.arguments());
  }
}

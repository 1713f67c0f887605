package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.PausedCall;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.agent.spi.Verdict;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What one part of a call leaves for the next: its attempt, or else its failure. */
final class PausedAttempt implements PausedCall {
  final Guard guard;
  final int attempts;
  final @Nullable Refusal refusal;
  final @Nullable Object result;
  final @Nullable Throwable thrown;

  /** Taken by whichever comes first: the next part, or {@link #release}. */
  private final AtomicReference<@Nullable Attempt> held = new AtomicReference<>();

  PausedAttempt(Guard guard, int attempts, Attempt begun) {
    this(guard, attempts, null, null, null);
    Attempt heir = new Attempt();
    begun.moveTo(heir);
    heir.slowAt = Environment.NEVER; // The application's pause is not the target's.
    held.set(heir);
  }

  PausedAttempt(
      Guard guard,
      int attempts,
      @Nullable Refusal refusal,
      @Nullable Object result,
      @Nullable Throwable thrown) {
    this.guard = guard;
    this.attempts = attempts;
    this.refusal = refusal;
    this.result = result;
    this.thrown = thrown;
  }

  @Override
  public boolean hasFailed() {
    return result != null || thrown != null;
  }

  @Nullable Attempt claim() {
    return held.getAndSet(null);
  }

  @Override
  public void endAt(long time, Verdict verdict) {
    Attempt attempt = claim();
    if (attempt != null) {
      attempt.endedAt = time;
      if (verdict == Verdict.HEALTHY) {
        attempt.tellOfLoad(time);
      }
      attempt.end(guard, verdict, null, true);
    }
  }

  @Override
  public void release() {
    Attempt attempt = claim();
    if (attempt != null) {
      attempt.release(guard);
    }
  }
}

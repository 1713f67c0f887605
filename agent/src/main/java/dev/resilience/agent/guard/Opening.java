package dev.resilience.agent.guard;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A call between two of its parts, while the application has the thread: after it has connected,
 * say, and before it reads. It holds the attempt's ticket and permit, or else the failure whose
 * fallbacks are still to run.
 */
public final class Opening {
  final Guard guard;
  final int attempts;
  final boolean rejected;
  final boolean heldBack;
  final @Nullable Object result;
  final @Nullable Throwable thrown;

  /** Taken by whichever comes first: the next part, or {@link #release}. */
  private final AtomicReference<@Nullable Attempt> held = new AtomicReference<>();

  Opening(Guard guard, int attempts, Attempt begun) {
    this(guard, attempts, false, false, null, null);
    Attempt heir = new Attempt();
    begun.moveTo(heir);
    heir.slowAt = Environment.NEVER; // The application's pause is not the target's.
    held.set(heir);
  }

  Opening(
      Guard guard,
      int attempts,
      boolean rejected,
      boolean heldBack,
      @Nullable Object result,
      @Nullable Throwable thrown) {
    this.guard = guard;
    this.attempts = attempts;
    this.rejected = rejected;
    this.heldBack = heldBack;
    this.result = result;
    this.thrown = thrown;
  }

  public boolean hasFailed() {
    return result != null || thrown != null;
  }

  @Nullable Attempt claim() {
    return held.getAndSet(null);
  }

  /** Records the outcome of a call that has gone on to its end with no further part to guard. */
  public void end(Verdict verdict) {
    endAt(guard.environment.now(), verdict);
  }

  /** The same for a call that turns out to have ended at an earlier time. */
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

  /** Gives back the ticket and the permit, for a call that may never be continued. */
  public void release() {
    Attempt attempt = claim();
    if (attempt != null) {
      attempt.release(guard);
    }
  }
}

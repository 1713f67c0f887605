package dev.resilience.agent.guard;

import dev.resilience.agent.guard.stats.Histogram;
import dev.resilience.agent.spi.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * Tells a hang from an impatient caller. Many frameworks end a call that has run out of their own
 * time by cancelling it, which looks just like a user who has left.
 */
public final class CancelledCalls {
  private static final long LEAST_WAIT_NANOS = 250_000_000;

  /** Answers are noted this seldom, so that the threads of a busy target seldom write. */
  private static final long PRECISION_NANOS = 10_000_000;

  private volatile long answeredAt = Long.MIN_VALUE;
  private volatile long lastLongWaitEndedAt = Long.MIN_VALUE;

  public void targetAnswered(long now) {
    if (now > answeredAt + PRECISION_NANOS) {
      answeredAt = now;
    }
  }

  /**
   * Notes a cancel, and returns whether it shows a hang. It does if the attempt had waited long,
   * and the target has answered nothing since it began, or since the last cancel of that sort.
   *
   * @param healthy the durations of the attempts with the verdict {@link Verdict#HEALTHY}
   */
  public boolean showsHang(long startedAt, long now, @Nullable Histogram healthy) {
    long usual = healthy == null ? 0 : Histogram.quantileNanos(healthy.counts(), 0.95);
    if (now - startedAt < Math.max(LEAST_WAIT_NANOS, usual)) {
      return false;
    }
    long previous = lastLongWaitEndedAt;
    lastLongWaitEndedAt = now;
    long answered = answeredAt;
    return answered <= startedAt && answered + PRECISION_NANOS < previous;
  }
}

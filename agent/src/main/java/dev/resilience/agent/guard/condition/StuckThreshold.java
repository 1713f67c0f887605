package dev.resilience.agent.guard.condition;

import dev.resilience.agent.guard.stats.Histogram;

/**
 * Learns from a target's answers how long a call may run before it is stuck. The monitor of the
 * {@link Trend} guards it.
 */
final class StuckThreshold {
  private static final long SECOND = 1_000_000_000;

  /** A call is stuck once it has run for twice the usual time, and at least for this long. */
  private static final long SHORTEST_HANG = 3 * SECOND;

  private static final long HANG_BEFORE_FIRST_ANSWER = 5 * SECOND;

  /**
   * The late answers that end a hang must not hide the next one. So they excuse no call that has
   * passed both this time and its rule's timeout.
   */
  private static final long LONG_HANG = 10 * SECOND;

  /** The recent 99th percentile; negative before the first answer. */
  private long usualNanos = -1;

  /** The 25th percentile of all attempts, which is long only if the target has always been slow. */
  private long quickNanos;

  /** These describe the latest series of long answers among quick ones, as long polls give. */
  private long pollNanos;

  private long firstPollAt;
  private long lastPollAt;

  /** Takes the histograms at the end of a slot that had answers and no timeout. */
  void learn(long[] inSlot, long[] recent, long[] ever, long now) {
    usualNanos = Histogram.quantileNanos(recent, 0.99);
    quickNanos = Histogram.quantileNanos(ever, 0.25);
    long longest = Histogram.quantileNanos(inSlot, 1);
    if (Histogram.quantileNanos(recent, 0.75) > SHORTEST_HANG) {
      pollNanos = 0; // The target as a whole is slow.
    } else if (longest > SHORTEST_HANG && (havePollsEnded(now) || 2 * longest >= pollNanos)) {
      if (havePollsEnded(now) || longest > 2 * pollNanos) {
        firstPollAt = now;
      }
      pollNanos = longest;
      lastPollAt = now;
    }
  }

  private boolean havePollsEnded(long now) {
    return now - lastPollAt > 2 * pollNanos + Trend.SLOT_NANOS;
  }

  /** Returns the age at which a call is stuck, given the time since the target last answered. */
  long stuckAfterNanos(long timeoutNanos, long silentNanos, long now) {
    if (usualNanos < 0) {
      return HANG_BEFORE_FIRST_ANSWER;
    }
    long most = Math.max(Math.max(LONG_HANG, timeoutNanos), 2 * quickNanos);
    long age = Math.max(SHORTEST_HANG, Math.min(2 * usualNanos, most));
    // The answers that end a hang come all at once, while those to polls come again and again.
    boolean isPolled = !havePollsEnded(now) && 2 * (lastPollAt - firstPollAt) >= pollNanos;
    return isPolled && silentNanos < age ? Math.max(age, 2 * pollNanos) : age;
  }
}

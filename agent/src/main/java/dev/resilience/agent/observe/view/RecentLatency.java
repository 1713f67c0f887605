package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.stats.Histogram;
import java.util.Arrays;

/** The part of an ever-growing histogram that came in the last one to two periods. */
public final class RecentLatency {
  private static final long[] NOTHING = new long[Histogram.BUCKETS];

  private final long periodNanos;
  private long[] older = NOTHING;
  private long[] newer = NOTHING;
  private long newerAt;

  public RecentLatency(long periodNanos, long now) {
    this.periodNanos = periodNanos;
    this.newerAt = now;
  }

  /** Takes the counts so far, which it may keep, and returns the recent ones. */
  public long[] update(long[] counts, long now) {
    if (now - newerAt >= periodNanos) {
      older = newer;
      newer = counts;
      newerAt = now;
    }
    return difference(counts, older);
  }

  static long[] difference(long[] later, long[] earlier) {
    long[] difference = new long[later.length];
    Arrays.setAll(difference, bucket -> later[bucket] - earlier[bucket]);
    return difference;
  }
}

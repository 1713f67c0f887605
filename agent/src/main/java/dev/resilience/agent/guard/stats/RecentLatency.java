package dev.resilience.agent.guard.stats;

/** The part of an ever-growing histogram that came in the last one to two periods. */
public final class RecentLatency {
  private final long periodNanos;
  private BucketCounts older = BucketCounts.NONE;
  private BucketCounts newer = BucketCounts.NONE;
  private long newerAt;

  public RecentLatency(long periodNanos, long now) {
    this.periodNanos = periodNanos;
    this.newerAt = now;
  }

  /** Takes the counts so far, and returns the recent ones. */
  public long[] update(long[] counts, long now) {
    if (now - newerAt >= periodNanos) {
      older = newer;
      newer = newer.advancedTo(counts);
      newerAt = now;
    }
    return older.growthTo(counts);
  }
}

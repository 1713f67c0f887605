package dev.resilience.agent.guard.stats;

import java.util.Arrays;

/** A histogram's counts at one moment. It is immutable, and leaves out the empty ends. */
public final class BucketCounts {
  public static final BucketCounts NONE = new BucketCounts(0, new long[0]);

  private final int firstBucket;
  private final long[] counts;

  private BucketCounts(int firstBucket, long[] counts) {
    this.firstBucket = firstBucket;
    this.counts = counts;
  }

  /** Returns the later counts of the same histogram, which is this object if it has not grown. */
  public BucketCounts advancedTo(long[] later) {
    int from = 0;
    int to = later.length;
    while (from < to && later[from] == 0) {
      from++;
    }
    while (from < to && later[to - 1] == 0) {
      to--;
    }
    long[] used = Arrays.copyOfRange(later, from, to);
    return Arrays.equals(used, counts) ? this : new BucketCounts(from, used);
  }

  /** Returns what each bucket has gained by the time of the later counts. */
  public long[] growthTo(long[] later) {
    long[] growth = later.clone();
    for (int i = 0; i < counts.length; i++) {
      growth[firstBucket + i] -= counts[i];
    }
    return growth;
  }
}

package dev.resilience.agent.guard;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/** Durations, in buckets that are at most a quarter wider than their lower bound. */
public final class Histogram {
  /** From a microsecond to over an hour; the last takes all that is longer. */
  public static final int BUCKETS = 128;

  private static final int UNIT_SHIFT = 10;

  private final AtomicLongArray counts = new AtomicLongArray(BUCKETS);
  private final LongAdder totalNanos = new LongAdder();
  private final AtomicLong maxNanos = new AtomicLong();

  void record(long nanos, int weight) {
    counts.addAndGet(bucket(nanos), weight);
    totalNanos.add(nanos * weight);
    if (nanos > maxNanos.get()) {
      maxNanos.accumulateAndGet(nanos, Math::max);
    }
  }

  private static int bucket(long nanos) {
    long units = Math.max(0, nanos) >> UNIT_SHIFT;
    if (units < 4) {
      return (int) units;
    }
    int octave = 61 - Long.numberOfLeadingZeros(units);
    return Math.min(BUCKETS - 1, octave * 4 + (int) (units >> octave));
  }

  /** Every duration in the bucket is below this. */
  public static long upperNanos(int bucket) {
    long units = bucket < 4 ? bucket + 1 : (bucket % 4 + 5L) << (bucket / 4 - 1);
    return units << UNIT_SHIFT;
  }

  /** The upper bound of the bucket that holds a quantile from 0 to 1, or -1 if all are empty. */
  public static long quantileNanos(long[] counts, double quantile) {
    long total = 0;
    for (long count : counts) {
      total += count;
    }
    long rank = Math.max(1, (long) Math.ceil(total * quantile));
    for (int bucket = 0; bucket < counts.length; bucket++) {
      rank -= counts[bucket];
      if (rank <= 0) {
        return upperNanos(bucket);
      }
    }
    return -1;
  }

  public long[] counts() {
    long[] copy = new long[BUCKETS];
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      copy[bucket] = counts.get(bucket);
    }
    return copy;
  }

  public long totalNanos() {
    return totalNanos.sum();
  }

  public long maxNanos() {
    return maxNanos.get();
  }
}

package dev.resilience.agent.guard.stats;

import dev.resilience.agent.runtime.HeapBudget;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Durations, in buckets that are at most a quarter wider than their lower bound. */
public final class Histogram {
  /** From a microsecond to over an hour; the last takes all that is longer. */
  public static final int BUCKETS = 128;

  private static final int UNIT_SHIFT = 10;

  /** In a stripe, the sum of the durations follows the counts. */
  private static final int TOTAL = BUCKETS;

  private static final int STRIPES = 16;

  private final AtomicLongArray first = new AtomicLongArray(TOTAL + 1);

  /**
   * Null until two threads have collided. From then on, each writes to a stripe that its id picks.
   */
  private volatile @Nullable AtomicReferenceArray<@Nullable AtomicLongArray> stripes;

  private volatile boolean hasNoRoomToSpread;

  private final AtomicLong maxNanos = new AtomicLong();

  void record(long nanos, int weight) {
    AtomicReferenceArray<@Nullable AtomicLongArray> apart = stripes;
    AtomicLongArray counts = apart == null ? first : ownStripe(apart);
    int bucket = bucket(nanos);
    long seen = counts.get(bucket);
    if (counts.getAndAdd(bucket, weight) != seen && apart == null && !hasNoRoomToSpread) {
      spread();
    }
    counts.addAndGet(TOTAL, nanos * weight);
    if (nanos > maxNanos.get()) {
      maxNanos.accumulateAndGet(nanos, Math::max);
    }
  }

  private synchronized void spread() {
    if (stripes == null && !hasNoRoomToSpread) {
      if (HeapBudget.REPORTS.reserveFor(this).tryGrow(STRIPES * (TOTAL + 5L) * Long.BYTES)) {
        stripes = new AtomicReferenceArray<>(STRIPES);
      } else {
        hasNoRoomToSpread = true;
      }
    }
  }

  private static AtomicLongArray ownStripe(
      AtomicReferenceArray<@Nullable AtomicLongArray> stripes) {
    int index = (int) Thread.currentThread().getId() & (STRIPES - 1);
    AtomicLongArray stripe = stripes.get(index);
    while (stripe == null) {
      stripes.compareAndSet(index, null, new AtomicLongArray(TOTAL + 1));
      stripe = stripes.get(index);
    }
    return stripe;
  }

  private long sum(int slot) {
    long sum = first.get(slot);
    AtomicReferenceArray<@Nullable AtomicLongArray> apart = stripes;
    for (int index = 0; apart != null && index < STRIPES; index++) {
      AtomicLongArray stripe = apart.get(index);
      sum += stripe == null ? 0 : stripe.get(slot);
    }
    return sum;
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
      copy[bucket] = sum(bucket);
    }
    return copy;
  }

  public long totalNanos() {
    return sum(TOTAL);
  }

  public long maxNanos() {
    return maxNanos.get();
  }
}

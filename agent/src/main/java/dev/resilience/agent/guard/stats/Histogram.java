package dev.resilience.agent.guard.stats;

import dev.resilience.agent.runtime.HeapBudget;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** Durations, in buckets that are at most a quarter wider than their lower bound. */
public final class Histogram {
  /** From a microsecond to over an hour; the last takes all that is longer. */
  public static final int BUCKETS = 128;

  private static final int UNIT_SHIFT = 10;

  /** A block has this many buckets. Most targets' durations all fall into one or two blocks. */
  private static final int BLOCK = 16;

  private static final int BLOCKS_A_STRIPE = BUCKETS / BLOCK;

  /** In a block, the sum of its durations follows the counts. */
  private static final int TOTAL = BLOCK;

  private static final int STRIPES = 16;
  private static final @Nullable AtomicLongArray[] NO_BLOCKS = new AtomicLongArray[BLOCKS_A_STRIPE];
  private static final long[] @Nullable [] NO_ALONE_BLOCKS = new long[BLOCKS_A_STRIPE][];

  /**
   * A block is null until it has a duration. There is one stripe of blocks until two threads have
   * collided, and from then on each writes to the stripe that its id picks. The array is never
   * changed, and is replaced under this object's monitor.
   */
  private volatile @Nullable AtomicLongArray[] blocks = NO_BLOCKS;

  /**
   * The blocks of {@link #recordAlone}. Its caller replaces the array, and writes to the blocks
   * with no fence: a reader may miss only the duration that is being recorded.
   */
  private volatile long[] @Nullable [] aloneBlocks = NO_ALONE_BLOCKS;

  private volatile boolean hasCollided;
  private volatile long maxNanos;

  void record(long nanos, int weight) {
    @Nullable AtomicLongArray[] all = blocks;
    int bucket = bucket(nanos);
    int stripe = (int) Thread.currentThread().getId() * BLOCKS_A_STRIPE;
    int index = (stripe + bucket / BLOCK) & (all.length - 1);
    AtomicLongArray counts = all[index];
    if (counts == null) {
      counts = addBlock(index);
    }
    int slot = bucket & (BLOCK - 1);
    long seen = counts.get(slot);
    if (counts.getAndAdd(slot, weight) != seen && !hasCollided) {
      spread();
    }
    counts.addAndGet(TOTAL, nanos * weight);
    raiseMaxTo(nanos);
  }

  /** Records with no atomic update, so only one thread at a time may call it. */
  void recordAlone(long nanos) {
    int bucket = bucket(nanos);
    long[] counts = aloneBlocks[bucket / BLOCK];
    if (counts == null) {
      long[] @Nullable [] more = aloneBlocks.clone();
      counts = new long[TOTAL + 1];
      more[bucket / BLOCK] = counts;
      aloneBlocks = more;
    }
    raiseMaxTo(nanos);
    counts[bucket & (BLOCK - 1)]++;
    counts[TOTAL] += nanos;
  }

  /** Counts the durations that were given to {@link #recordAlone}. */
  long countAlone() {
    long count = 0;
    for (long[] block : aloneBlocks) {
      for (int slot = 0; block != null && slot < BLOCK; slot++) {
        count += block[slot];
      }
    }
    return count;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isEmpty() {
    return blocks == NO_BLOCKS && aloneBlocks == NO_ALONE_BLOCKS;
  }

  private synchronized AtomicLongArray addBlock(int index) {
    AtomicLongArray block = blocks[index];
    if (block == null) {
      block = new AtomicLongArray(TOTAL + 1);
      @Nullable AtomicLongArray[] more = blocks.clone();
      more[index] = block;
      blocks = more;
    }
    return block;
  }

  private synchronized void spread() {
    int most = STRIPES * BLOCKS_A_STRIPE;
    if (!hasCollided
        && HeapBudget.REPORTS.reserveFor(this).tryGrow(most * (TOTAL + 5L) * Long.BYTES)) {
      @Nullable AtomicLongArray[] few = blocks;
      blocks = Arrays.copyOf(few, most);
    }
    hasCollided = true;
  }

  private void raiseMaxTo(long nanos) {
    if (nanos > maxNanos) {
      synchronized (this) {
        maxNanos = Math.max(maxNanos, nanos);
      }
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
    @Nullable AtomicLongArray[] all = blocks;
    for (int index = 0; index < all.length; index++) {
      AtomicLongArray block = all[index];
      for (int slot = 0; block != null && slot < BLOCK; slot++) {
        copy[index % BLOCKS_A_STRIPE * BLOCK + slot] += block.get(slot);
      }
    }
    long[] @Nullable [] alone = aloneBlocks;
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      long[] block = alone[bucket / BLOCK];
      copy[bucket] += block == null ? 0 : block[bucket % BLOCK];
    }
    return copy;
  }

  public long totalNanos() {
    long total = 0;
    for (AtomicLongArray block : blocks) {
      total += block == null ? 0 : block.get(TOTAL);
    }
    for (long[] block : aloneBlocks) {
      total += block == null ? 0 : block[TOTAL];
    }
    return total;
  }

  public long maxNanos() {
    return maxNanos;
  }
}

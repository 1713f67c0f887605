package dev.resilience.agent.guard;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * How long a guard's attempts take, and how many come at once. Reading the clock twice costs more
 * than the rest of a call through a guard, so once a thousand attempts in a row have been very
 * fast, one in {@value #SAMPLING} stands for the rest.
 */
@SuppressWarnings("EnumOrdinal")
public final class Traffic {
  private static final int SAMPLING = 64;
  private static final int FAST_STREAK = 1000;
  private static final long FAST_NANOS = 20_000;

  /** Longer than a fast call that lost its processor for a moment. */
  private static final long SLOW_NANOS = 5_000_000;

  private final AtomicReferenceArray<@Nullable Histogram> latencies =
      new AtomicReferenceArray<>(Verdict.values().length);
  private final AtomicInteger inFlight = new AtomicInteger();
  private final AtomicInteger peakInFlight = new AtomicInteger();

  /** Threads race for it; a lost update only moves the moment when sampling starts. */
  private int fastStreak;

  /** The housekeeper's alone, but for readers of the peak. */
  private volatile long peakPerSecond;

  private volatile long recentP95Nanos = Environment.NEVER;
  private long callsAtLastTick;
  private long @Nullable [] countsAtLastP95;

  /** How many attempts this one stands for, by its random dice; 0 if it is not to be measured. */
  int start(int dice) {
    if (fastStreak >= FAST_STREAK) {
      return Integer.compareUnsigned(dice, (int) ((1L << 32) / SAMPLING)) < 0 ? SAMPLING : 0;
    }
    int now = inFlight.incrementAndGet();
    if (now > peakInFlight.get()) {
      peakInFlight.accumulateAndGet(now, Math::max);
    }
    return 1;
  }

  void end(int weight, Verdict verdict, long nanos) {
    if (weight == 1) {
      inFlight.decrementAndGet();
    }
    if (weight == 1 && nanos < FAST_NANOS) {
      fastStreak++;
    } else if (fastStreak != 0 && (weight == 1 || nanos > SLOW_NANOS)) {
      fastStreak = 0; // Not written while it is 0, or threads on a remote target would contend.
    }
    Histogram histogram = latencies.get(verdict.ordinal());
    while (histogram == null) {
      latencies.compareAndSet(verdict.ordinal(), null, new Histogram());
      histogram = latencies.get(verdict.ordinal());
    }
    histogram.record(nanos, weight);
  }

  void tick(long calls, long nanosSinceLastTick) {
    long perSecond =
        (long)
            Math.ceil(
                (calls - callsAtLastTick) * 1e9 / Math.max(1_000_000_000, nanosSinceLastTick));
    callsAtLastTick = calls;
    if (perSecond > peakPerSecond) {
      peakPerSecond = perSecond;
    }
  }

  /** Takes the percentile anew once there are enough healthy attempts since the last time. */
  void tickP95() {
    Histogram healthy = latency(Verdict.HEALTHY);
    if (healthy == null) {
      return;
    }
    long[] counts = healthy.counts();
    long[] recent = counts.clone();
    long total = 0;
    for (int i = 0; i < recent.length; i++) {
      recent[i] -= countsAtLastP95 == null ? 0 : countsAtLastP95[i];
      total += recent[i];
    }
    if (total >= (countsAtLastP95 == null ? 20 : 200)) {
      recentP95Nanos = Histogram.quantileNanos(recent, 0.95);
      countsAtLastP95 = counts;
    }
  }

  /** For a rule that hedges; {@link Environment#NEVER} until it has seen enough. */
  public long recentP95Nanos() {
    return recentP95Nanos;
  }

  /** Null until an attempt has ended with that verdict. */
  public @Nullable Histogram latency(Verdict verdict) {
    return latencies.get(verdict.ordinal());
  }

  /** Of those that are measured one by one. */
  public int inFlight() {
    return inFlight.get();
  }

  public int peakInFlight() {
    return peakInFlight.get();
  }

  public long peakPerSecond() {
    return peakPerSecond;
  }
}

package dev.resilience.agent.guard.stats;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Verdict;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * How long a guard's attempts take, and how many come at once. Reading the clock twice costs more
 * than the rest of a call through a guard, so once a thousand attempts in a row have been very
 * fast, one in {@value #SAMPLING} stands for the rest.
 */
public final class Traffic {
  private static final int SAMPLING = 64;
  private static final int FAST_STREAK = 1000;
  private static final long FAST_NANOS = 20_000;

  /** Longer than a fast call that lost its processor for a moment. */
  private static final long SLOW_NANOS = 5_000_000;

  private final Histogram healthy = new Histogram();
  private final Histogram failed = new Histogram();
  private final Histogram ignored = new Histogram();
  private final InFlight inFlight = new InFlight();
  private final AtomicLong longestUploadNanos = new AtomicLong();

  /** Threads race for it; a lost update only moves the moment when sampling starts. */
  private int fastStreak;

  private final AtomicLong peakPerSecond = new AtomicLong();

  // Only the ticking thread writes the fields below.
  private volatile long watchedNanos;
  private volatile int peakOfLastTick;
  private volatile int peakOfAllTicks;
  private volatile long recentP95Nanos = Environment.NEVER;
  private volatile long callsAtLastTick;
  private long @Nullable [] countsAtLastP95;

  /** A mark to give to {@link #end}, or 0 if the attempt's random dice say not to measure it. */
  public int start(int dice) {
    if (fastStreak >= FAST_STREAK) {
      return Integer.compareUnsigned(dice, (int) ((1L << 32) / SAMPLING)) < 0 ? SAMPLING : 0;
    }
    return inFlight.enter();
  }

  /**
   * Counts a request as in flight while it is sent, for a client whose attempt is measured only
   * from when it asks for the response. Returns a mark to give to {@link #endUpload}.
   */
  public int startUpload() {
    return inFlight.enter();
  }

  public void endUpload(int mark, long nanos) {
    inFlight.leave(mark);
    longestUploadNanos.accumulateAndGet(nanos, Math::max);
  }

  public void end(int mark, Verdict verdict, long nanos) {
    int weight = mark == SAMPLING ? SAMPLING : 1;
    if (weight == 1) {
      inFlight.leave(mark);
    }
    noteSpeed(weight, nanos);
    histogramOf(verdict).record(nanos, weight);
  }

  /**
   * Ends a healthy attempt and counts it too, which spares it three atomic updates. That is open to
   * an attempt that found no other in flight. For any other this does nothing, and returns false.
   */
  public boolean endAndCountAlone(int mark, long nanos) {
    if (!InFlight.cameFirst(mark)) {
      return false;
    }
    noteSpeed(1, nanos);
    healthy.recordAlone(nanos);
    inFlight.leave(mark);
    return true;
  }

  /** The attempts that {@link #endAndCountAlone} has counted. */
  public long countedAlone() {
    return healthy.countAlone();
  }

  private void noteSpeed(int weight, long nanos) {
    if (weight == 1 && nanos < FAST_NANOS) {
      fastStreak++;
    } else if (fastStreak != 0 && (weight == 1 || nanos > SLOW_NANOS)) {
      fastStreak = 0; // Not written while it is 0, or threads on a remote target would contend.
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the ticking thread writes.
  public void tick(long calls, long nanosSinceLastTick) {
    long perSecond =
        (long)
            Math.ceil(
                (calls - callsAtLastTick) * 1e9 / Math.max(1_000_000_000, nanosSinceLastTick));
    if (calls == callsAtLastTick && fastStreak != 0) {
      fastStreak = 0; // The fast calls may have begun to hang, so the next ones are all counted.
    }
    callsAtLastTick = calls;
    if (perSecond > peakPerSecond.get()) {
      peakPerSecond.accumulateAndGet(perSecond, Math::max);
    }
    watchedNanos += nanosSinceLastTick;
    inFlight.tick(watchedNanos);
    peakOfAllTicks = peakInFlight();
    peakOfLastTick = inFlight.takePeak();
    peakOfAllTicks = Math.max(peakOfAllTicks, peakOfLastTick);
  }

  /** Takes the percentile anew once there are enough healthy attempts since the last time. */
  public void tickP95() {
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

  /** Returns the delay of a hedge, or {@link Environment#NEVER} until enough calls have ended. */
  public long recentP95Nanos() {
    return recentP95Nanos;
  }

  /** Returns null until an attempt has ended with that verdict. */
  public @Nullable Histogram latency(Verdict verdict) {
    Histogram histogram = histogramOf(verdict);
    return histogram.isEmpty() ? null : histogram;
  }

  private Histogram histogramOf(Verdict verdict) {
    return verdict == Verdict.HEALTHY ? healthy : verdict == Verdict.FAILURE ? failed : ignored;
  }

  /** Counts the calls in flight, but for those so fast that they are only sampled. */
  public int inFlight() {
    return inFlight.count();
  }

  /** For how long the oldest call in flight has run, up to a second too low; 0 if there is none. */
  public long oldestInFlightNanos() {
    return inFlight.oldestNanos(watchedNanos);
  }

  /** Counts the calls that had been in flight for at least this long at the last tick. */
  public int inFlightFor(long nanos) {
    return inFlight.countSince(watchedNanos - nanos);
  }

  /** The most calls that were in flight at once between the last two ticks. */
  public int peakOfLastTick() {
    return peakOfLastTick;
  }

  public long longestUploadNanos() {
    return longestUploadNanos.get();
  }

  /** The time since the guard's first call, to within a second. */
  public long watchedNanos() {
    return watchedNanos;
  }

  /** Returns a negative number until an attempt has succeeded. */
  public long healthyP99Nanos() {
    return Histogram.quantileNanos(healthy.counts(), 0.99);
  }

  public int peakInFlight() {
    return Math.max(inFlight.peak(), peakOfAllTicks);
  }

  /**
   * The calls in the busiest second, the one that is still running included. A later reading is
   * never lower.
   *
   * @param calls the running count that {@link #tick} is given
   */
  public long peakPerSecond(long calls) {
    return peakPerSecond.accumulateAndGet(calls - callsAtLastTick, Math::max);
  }
}

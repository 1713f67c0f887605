package dev.resilience.agent.observe.metrics;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Histogram;
import dev.resilience.agent.guard.stats.RecentLatency;
import dev.resilience.agent.spi.Verdict;

/**
 * The durations of a guard's attempts with one verdict, in buckets that double from 1 ms to 69 s.
 */
final class Latencies {
  /**
   * The bounds are those of every fourth of the guard's own buckets from this one, so each is
   * exact.
   */
  private static final int FIRST = 35;

  private static final int STRIDE = 4;
  private static final int BOUNDS = 17;

  private final Guard guard;
  private final Verdict verdict;
  final Count count;
  private final RecentLatency recent;
  private final long[] exported = new long[BOUNDS];

  Latencies(Guard guard, Verdict verdict, Count count) {
    this.guard = guard;
    this.verdict = verdict;
    this.count = count;
    recent = new RecentLatency(60_000_000_000L, guard.environment.now());
  }

  /**
   * The count is exact, while the durations of very fast calls are sampled. So a bucket is the
   * count less what is known to be slower, and is kept from ever falling.
   */
  Buckets read() {
    long total = guard.counters.get(count);
    Histogram histogram = guard.traffic.latency(verdict);
    long[] fine = histogram == null ? new long[Histogram.BUCKETS] : histogram.counts();
    long[] bounds = new long[BOUNDS];
    for (int i = 0; i < BOUNDS; i++) {
      int last = FIRST + i * STRIDE;
      long slower = 0;
      for (int bucket = last + 1; bucket < fine.length; bucket++) {
        slower += fine[bucket];
      }
      exported[i] = Math.max(exported[i], total - slower);
      bounds[i] = Histogram.upperNanos(last);
    }
    if (histogram == null) {
      return new Buckets(bounds, exported, total, 0, 0);
    }
    long longest = Histogram.quantileNanos(recent.update(fine, guard.environment.now()), 1);
    long max = Math.max(0, Math.min(longest, histogram.maxNanos()));
    return new Buckets(bounds, exported, total, histogram.totalNanos(), max);
  }
}

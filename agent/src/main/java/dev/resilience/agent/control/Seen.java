package dev.resilience.agent.control;

import dev.resilience.agent.guard.Count;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Histogram;
import dev.resilience.agent.guard.Verdict;
import dev.resilience.agent.policy.Durations;

/** One guard's traffic so far, read once. */
final class Seen {
  final Guard guard;
  final long attempts;
  final long failed;
  final long peakPerSecond;
  final int peakInFlight;

  /** Nanoseconds, of attempts with the given verdicts; below 0 if there was none. */
  final long median;

  final long p99;
  final long slowest;

  Seen(Guard guard, Verdict... verdicts) {
    this.guard = guard;
    failed = guard.counters.get(Count.FAILED);
    attempts = guard.counters.attempts();
    peakPerSecond = guard.traffic.peakPerSecond(attempts + guard.counters.rejections());
    peakInFlight = guard.traffic.peakInFlight();
    long[] counts = new long[Histogram.BUCKETS];
    long longest = -1;
    for (Verdict verdict : verdicts) {
      Histogram latency = guard.traffic.latency(verdict);
      if (latency != null) {
        long[] more = latency.counts();
        for (int i = 0; i < counts.length; i++) {
          counts[i] += more[i];
        }
        longest = Math.max(longest, latency.maxNanos());
      }
    }
    slowest = longest;
    median = Math.min(longest, Histogram.quantileNanos(counts, 0.5));
    p99 = Math.min(longest, Histogram.quantileNanos(counts, 0.99));
  }

  static String time(long nanos) {
    return nanos < 0 ? "-" : nanos < 1_000_000 ? "<1ms" : Durations.text(nanos);
  }
}

package dev.resilience.agent.control;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Histogram;
import dev.resilience.agent.guard.stats.Traffic;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.agent.spi.Verdict;

/** One target's traffic up to a moment. It is a value, and refers to no guard. */
final class TargetTraffic {
  /** One of these takes about this many bytes of heap. */
  static final int BYTES = 1500;

  final String target;

  /** An attempt counts once it has ended. */
  final long attempts;

  final long failed;
  final long timeouts;
  final long injected;

  /** A shadow rule's rate limit or shedding would have rejected this many calls. */
  final long wouldHaveThrottled;

  /** A shadow rule's bulkhead would have rejected this many calls. */
  final long wouldHaveFoundFull;

  final long peakPerSecond;
  final int peakInFlight;
  final long watchedNanos;

  /** This is the age of the oldest call that had not ended, or 0 if there was none. */
  final long unfinishedNanos;

  /** Latencies are in nanoseconds, and below 0 if no attempt had one of the given verdicts. */
  final long median;

  final long p99;

  /** The slowest is the longest of those attempts, or the longest upload. */
  final long slowest;

  private final long[] latencies = new long[Histogram.BUCKETS];

  TargetTraffic(Guard guard, Verdict... verdicts) {
    Traffic traffic = guard.traffic;
    target = guard.target;
    failed = guard.counters.get(Count.FAILED);
    attempts = guard.counters.attempts();
    timeouts = guard.counters.get(Count.TIMEOUTS);
    injected = guard.counters.get(Count.INJECTED);
    wouldHaveThrottled =
        guard.wouldHave.get(Count.REJECTED_RATE) + guard.wouldHave.get(Count.REJECTED_SHED);
    wouldHaveFoundFull = guard.wouldHave.get(Count.REJECTED_BULKHEAD);
    peakPerSecond = traffic.peakPerSecond(attempts + guard.counters.rejections());
    peakInFlight = traffic.peakInFlight();
    watchedNanos = traffic.watchedNanos();
    unfinishedNanos = traffic.oldestInFlightNanos();
    long longest = -1;
    for (Verdict verdict : verdicts) {
      Histogram latency = traffic.latency(verdict);
      if (latency != null) {
        add(latency.counts());
        longest = Math.max(longest, latency.maxNanos());
      }
    }
    slowest = Math.max(longest, traffic.longestUploadNanos());
    median = quantile(0.5, longest);
    p99 = quantile(0.99, longest);
  }

  /** Adds the traffic that a rule has seen itself to what it took over at a reload. */
  TargetTraffic(TargetTraffic earlier, TargetTraffic later) {
    target = later.target;
    attempts = earlier.attempts + later.attempts;
    failed = earlier.failed + later.failed;
    timeouts = earlier.timeouts + later.timeouts;
    injected = earlier.injected + later.injected;
    wouldHaveThrottled = earlier.wouldHaveThrottled + later.wouldHaveThrottled;
    wouldHaveFoundFull = earlier.wouldHaveFoundFull + later.wouldHaveFoundFull;
    peakPerSecond = Math.max(earlier.peakPerSecond, later.peakPerSecond);
    peakInFlight = Math.max(earlier.peakInFlight, later.peakInFlight);
    watchedNanos = earlier.watchedNanos + later.watchedNanos;
    unfinishedNanos = later.unfinishedNanos;
    // A call that was in flight at the reload ended where this rule could not see it.
    slowest = Math.max(Math.max(earlier.slowest, earlier.unfinishedNanos), later.slowest);
    add(earlier.latencies);
    add(later.latencies);
    median = quantile(0.5, slowest);
    p99 = quantile(0.99, slowest);
  }

  /** Keeps only the extremes, which can be added to counts that may already hold this traffic. */
  TargetTraffic(TargetTraffic whole) {
    target = whole.target;
    attempts = 0;
    failed = 0;
    timeouts = whole.timeouts;
    injected = 0;
    wouldHaveThrottled = 0;
    wouldHaveFoundFull = 0;
    peakPerSecond = whole.peakPerSecond;
    peakInFlight = whole.peakInFlight;
    watchedNanos = 0;
    unfinishedNanos = 0;
    slowest = whole.longest();
    median = -1;
    p99 = -1;
  }

  private void add(long[] counts) {
    for (int bucket = 0; bucket < latencies.length; bucket++) {
      latencies[bucket] += counts[bucket];
    }
  }

  private long quantile(double share, long most) {
    return Math.min(most, Histogram.quantileNanos(latencies, share));
  }

  /** Returns the length of the longest call, whether it has ended or not. */
  long longest() {
    return Math.max(slowest, unfinishedNanos);
  }

  static String time(long nanos) {
    return nanos < 0 ? "-" : nanos < 1_000_000 ? "<1ms" : Durations.text(nanos);
  }
}

package dev.resilience.agent.control;

import static dev.resilience.agent.control.TargetTraffic.time;

import dev.resilience.agent.policy.bulkhead.TargetWatch;
import dev.resilience.rules.schema.BreakerKeys;
import dev.resilience.rules.schema.BulkheadKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.Spelling;
import dev.resilience.rules.write.YamlTree;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Works out the numbers for one rule. Each of its targets has a bulkhead and a breaker of its own,
 * so a limit is that of the most demanding target, never a sum or an average.
 */
final class Sizing {
  /** With fewer calls than this, the 99th percentile means nothing. */
  static final int ENOUGH_CALLS = 100;

  private static final long SECOND = 1_000_000_000;
  private static final long HOUR = 3600 * SECOND;

  /** A day holds the busiest hour and the nightly jobs. */
  private static final int ENOUGH_HOURS = 24;

  private static final long LEAST_TIMEOUT = 5 * SECOND;

  /** A timeout leaves time for this many calls at once, served one after another. */
  private static final int BURST = 100;

  private static final long MOST_FOR_A_BURST = 30 * SECOND;

  /** Calls this fast are sampled, so nobody knows how many ran at once. */
  private static final long SAMPLED_NANOS = 25_000;

  private final List<TargetTraffic> targets;

  Sizing(List<TargetTraffic> targets) {
    this.targets = targets;
  }

  /** Says why no rule can be sized from this traffic, or returns null if one can. */
  @Nullable String whyNotSized() {
    long healthy = sum(seen -> seen.attempts - seen.failed);
    for (TargetTraffic seen : targets) {
      if (seen.failed >= 5 && seen.failed * 4 >= seen.attempts) {
        return String.format(
            "%s of %s calls failed%s, which is not healthy traffic",
            seen.failed, seen.attempts, at(seen));
      }
    }
    return healthy < ENOUGH_CALLS
        ? "too little traffic seen: " + healthy + " healthy calls, and it takes " + ENOUGH_CALLS
        : null;
  }

  String summary() {
    long injected = sum(seen -> seen.injected);
    long unfinished = most(seen -> seen.unfinishedNanos).unfinishedNanos;
    return String.format(
        "sized from %s calls%s, of which %s failed%s%s",
        sum(seen -> seen.attempts),
        targets.size() > 1 ? " to " + targets.size() + " targets" : "",
        sum(seen -> seen.failed),
        injected > 0 ? " and " + injected + " had a fault injected" : "",
        unfinished > 0 ? ", and from calls still in flight" : "");
  }

  /** Says why slower healthy calls may not have been seen yet, or returns null. */
  @Nullable String whyNotEnough() {
    long hours = most(seen -> seen.watchedNanos).watchedNanos / HOUR;
    if (hours < ENOUGH_HOURS) {
      return String.format(
          "watched for %s, and it takes %sh to see the busiest hour and the nightly jobs",
          hours == 0 ? "less than 1h" : hours + "h", ENOUGH_HOURS);
    }
    TargetTraffic seen = most(TargetTraffic::longest);
    return seen.unfinishedNanos > seen.slowest
        ? "the longest call" + at(seen) + " is still in flight, so its length is unknown"
        : null;
  }

  Duration timeout() {
    return roundedUp(timeoutFor(most(Sizing::timeoutFor)));
  }

  String timeoutEvidence() {
    TargetTraffic seen = most(Sizing::timeoutFor);
    return String.format(
        "median %s, p99 %s, %s; the most of 3 x p99, 2 x slowest, 100 x median up to 30s, and 5s",
        time(seen.median), time(seen.p99), longest(seen));
  }

  private String longest(TargetTraffic seen) {
    return "slowest "
        + time(seen.longest())
        + (seen.unfinishedNanos > seen.slowest ? " and still in flight" : "")
        + at(seen);
  }

  private static long timeoutFor(TargetTraffic seen) {
    long forABurst = Math.min(MOST_FOR_A_BURST, BURST * seen.median);
    return Math.max(Math.max(LEAST_TIMEOUT, forABurst), Math.max(3 * seen.p99, 2 * seen.longest()));
  }

  /** Leaves a threshold alone that is already above every healthy call. */
  void raiseSlowThreshold(Duration current, YamlTree rule) {
    TargetTraffic seen = most(TargetTraffic::longest);
    if (current.toNanos() <= seen.longest()) {
      String raised = Spelling.of(roundedUp(seen.longest() + 1));
      rule.entry(PolicyKeys.CIRCUIT_BREAKER).set(BreakerKeys.SLOW_DURATION, raised, longest(seen));
    }
  }

  /** Whether calls are so fast that they are sampled, and timing each would slow them. */
  boolean isTooFastToTime() {
    return targets.stream().anyMatch(seen -> seen.attempts > 1000 && seen.median < SAMPLED_NANOS);
  }

  int peakInFlight() {
    return most(seen -> seen.peakInFlight).peakInFlight;
  }

  /**
   * The limit is always auto, since the next healthy burst may be larger than any that was seen.
   */
  void writeLimit(YamlTree bulkhead) {
    TargetTraffic seen = most(target -> target.peakInFlight);
    String evidence =
        String.format(
            "%s seen at once%s; no limit while answers keep coming, and %s while they hang",
            seen.peakInFlight, at(seen), TargetWatch.HUNG_LIMIT);
    bulkhead.set(BulkheadKeys.MAX_CALLS, "auto", evidence);
  }

  /** The quietest target decides, since its breaker would take longest to open. */
  void writeWindow(YamlTree breaker) {
    TargetTraffic seen = most(target -> -target.peakPerSecond);
    long size = Math.max(20, Math.min(100, 10 * seen.peakPerSecond));
    String evidence = "10s at the peak of " + seen.peakPerSecond + " calls/s" + at(seen);
    breaker.set(
        BreakerKeys.WINDOW_SIZE, String.valueOf(size), evidence + ", kept within 20 to 100");
    breaker.set(BreakerKeys.MINIMUM_CALLS, String.valueOf(size / 2), "half the window");
  }

  /** Rounds up to a figure that a person would write. */
  private static Duration roundedUp(long nanos) {
    long step =
        nanos < SECOND
            ? SECOND / 10
            : nanos < 5 * SECOND ? SECOND / 2 : nanos < 30 * SECOND ? SECOND : 10 * SECOND;
    return Duration.ofNanos((nanos + step - 1) / step * step);
  }

  private String at(TargetTraffic seen) {
    return targets.size() > 1 ? " at " + seen.target : "";
  }

  private TargetTraffic most(ToLongFunction<TargetTraffic> measure) {
    return Collections.max(targets, Comparator.comparingLong(measure));
  }

  long sum(ToLongFunction<TargetTraffic> measure) {
    return targets.stream().mapToLong(measure).sum();
  }
}

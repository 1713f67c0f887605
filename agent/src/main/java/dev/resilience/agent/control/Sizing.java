package dev.resilience.agent.control;

import static dev.resilience.agent.control.Seen.time;

import dev.resilience.agent.guard.Count;
import dev.resilience.rules.schema.Spelling;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Numbers for one rule. Each of its targets has a bulkhead and a breaker of its own, so a limit is
 * that of the most demanding target, never a sum or an average.
 */
final class Sizing {
  /** With fewer, the 99th percentile means nothing. */
  static final int ENOUGH_CALLS = 100;

  private static final long SECOND = 1_000_000_000;
  private static final int LEAST_PERMITS = 10;

  /** Calls this fast are sampled, so nobody knows how many ran at once. */
  private static final long SAMPLED_NANOS = 25_000;

  /** A value, and the evidence for it. */
  static final class Figure {
    final String value;
    final String evidence;

    Figure(Object value, String evidence) {
      this.value = Spelling.of(value);
      this.evidence = evidence;
    }
  }

  private final List<Seen> targets;

  Sizing(List<Seen> targets) {
    this.targets = targets;
  }

  /** Why this traffic is no ground for sizing, or null if it is. */
  @Nullable String objection() {
    long healthy = sum(seen -> seen.attempts - seen.failed);
    for (Seen seen : targets) {
      if (seen.failed >= 5 && seen.failed * 4 >= seen.attempts) {
        return seen.failed
            + " of "
            + seen.attempts
            + " calls failed"
            + at(seen)
            + ", which is not healthy traffic";
      }
    }
    return healthy < ENOUGH_CALLS
        ? "too little traffic seen: " + healthy + " healthy calls, and it takes " + ENOUGH_CALLS
        : null;
  }

  String summary() {
    long injected = did(Count.INJECTED);
    return "sized from "
        + sum(seen -> seen.attempts)
        + " calls"
        + (targets.size() > 1 ? " to " + targets.size() + " targets" : "")
        + ", of which "
        + sum(seen -> seen.failed)
        + " failed"
        + (injected > 0 ? " and " + injected + " had a fault injected" : "");
  }

  long did(Count count) {
    return sum(seen -> seen.guard.counters.get(count));
  }

  long wouldHave(Count count) {
    return sum(seen -> seen.guard.wouldHave.get(count));
  }

  Figure timeout() {
    Seen seen = most(Sizing::patience);
    return new Figure(
        roundedUp(patience(seen)),
        "p99 "
            + time(seen.p99)
            + ", slowest "
            + time(seen.slowest)
            + at(seen)
            + "; the most of 3 x p99, 1.5 x slowest and 1s");
  }

  private static long patience(Seen seen) {
    return Math.max(SECOND, Math.max(3 * seen.p99, seen.slowest * 3 / 2));
  }

  /** Null if the threshold is already above every healthy call. */
  @Nullable Figure slowThreshold(Duration current) {
    Seen seen = most(target -> target.slowest);
    return current.compareTo(Duration.ofNanos(seen.slowest)) > 0
        ? null
        : new Figure(
            roundedUp(seen.slowest + 1),
            "the slowest healthy call took " + time(seen.slowest) + at(seen));
  }

  /** Null if calls are too fast to tell. */
  @Nullable Figure permits() {
    if (targets.stream().anyMatch(seen -> seen.attempts > 1000 && seen.median < SAMPLED_NANOS)) {
      return null;
    }
    Seen seen = most(Sizing::demand);
    return new Figure(
        (int) Math.min(1_000_000, Math.max(LEAST_PERMITS, 2 * demand(seen))),
        "peak "
            + seen.peakPerSecond
            + " calls/s x p99 "
            + time(seen.p99)
            + " = "
            + steady(seen)
            + ", and "
            + seen.peakInFlight
            + " seen at once"
            + at(seen)
            + "; twice the larger, at least "
            + LEAST_PERMITS);
  }

  /** Rate times latency misses a burst, which comes all at once. */
  private static long demand(Seen seen) {
    return Math.max(steady(seen), seen.peakInFlight);
  }

  private static long steady(Seen seen) {
    return (long) Math.ceil(seen.peakPerSecond * (double) Math.max(0, seen.p99) / SECOND);
  }

  /** By the quietest target, whose breaker would take longest to open. */
  Figure window() {
    Seen seen = most(target -> -target.peakPerSecond);
    return new Figure(
        windowSize(),
        "10s at the peak of "
            + seen.peakPerSecond
            + " calls/s"
            + at(seen)
            + ", kept within 20 to 100");
  }

  Figure minimumCalls() {
    return new Figure(windowSize() / 2, "half the window");
  }

  private int windowSize() {
    return (int) Math.max(20, Math.min(100, 10 * most(seen -> -seen.peakPerSecond).peakPerSecond));
  }

  /** To a figure that a person would write. */
  private static Duration roundedUp(long nanos) {
    long step =
        nanos < SECOND
            ? SECOND / 10
            : nanos < 5 * SECOND ? SECOND / 2 : nanos < 30 * SECOND ? SECOND : 10 * SECOND;
    return Duration.ofNanos((nanos + step - 1) / step * step);
  }

  private String at(Seen seen) {
    return targets.size() > 1 ? " at " + seen.guard.target : "";
  }

  private Seen most(ToLongFunction<Seen> measure) {
    return Collections.max(targets, Comparator.comparingLong(measure));
  }

  private long sum(ToLongFunction<Seen> measure) {
    return targets.stream().mapToLong(measure).sum();
  }
}

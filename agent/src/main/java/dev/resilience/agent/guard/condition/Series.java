package dev.resilience.agent.guard.condition;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Counters;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * The figures that a history has for each slot. Those that change in a healthy guard come first,
 * since {@link History} then stores them in fewer bytes.
 */
public enum Series {
  /** The application's calls, each once, whether it was rejected or took several attempts. */
  CALLS,
  SUCCESSFUL,

  /** How long the slot really was, or 0 if it had no calls. */
  MILLIS,

  /** A percentile is the number of its histogram bucket plus one, or 0 if no attempt ended. */
  P50,
  P95,
  P99,

  /** The most calls that were in flight at once. */
  IN_FLIGHT,
  FAILED,
  IGNORED,
  REJECTED,

  /** The part of the rejections that came from a bulkhead, a rate limit or shedding. */
  LIMITED,
  RETRIES,
  HEDGES,
  TIMEOUTS,
  FALLBACKS,

  /** A rate is in tenths of a percent plus one, or 0 if there was none. */
  FAILURE_RATE,
  SIMULATED_FAILURE_RATE,
  THRESHOLD,

  /** The bulkhead's highest limit, or 0 if there was none. */
  LIMIT,

  /** The letter of the worst {@link Condition}. */
  CONDITION,

  /** The initial of the breaker's worst state, or 0 if there was no breaker. */
  BREAKER;

  /** The series that are counts. A slot has what was added to each in that slot. */
  public static final List<Series> COUNTS =
      Collections.unmodifiableList(
          Arrays.asList(
              CALLS,
              SUCCESSFUL,
              FAILED,
              IGNORED,
              REJECTED,
              LIMITED,
              RETRIES,
              HEDGES,
              TIMEOUTS,
              FALLBACKS));

  /** The running total of one of the {@link #COUNTS}. */
  public long total(Counters counters) {
    switch (this) {
      case CALLS:
        return counters.calls()
            + counters.rejections()
            - counters.get(Count.RETRIES_REJECTED)
            + counters.get(Count.DIVERTED);
      case REJECTED:
        return counters.rejections();
      case LIMITED:
        return counters.get(Count.REJECTED_BULKHEAD)
            + counters.get(Count.REJECTED_RATE)
            + counters.get(Count.REJECTED_SHED);
      case FALLBACKS:
        long answered = 0;
        for (Count fallback : Count.FALLBACKS) {
          answered += counters.get(fallback);
        }
        return answered;
      default:
        return counters.get(Count.valueOf(name()));
    }
  }
}

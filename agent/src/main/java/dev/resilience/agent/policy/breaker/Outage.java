package dev.resilience.agent.policy.breaker;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * What lasts from the moment a breaker opens until it closes again, and the {@code auto} wait that
 * follows from its length. The breaker's lock guards all but the count of rejections.
 */
final class Outage {
  private static final long SHORTEST_WAIT = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(30);

  /** Jitter takes up to half off a wait, but a dead target still gets about one probe a second. */
  private static final long SHORTEST_JITTERED_WAIT = TimeUnit.MILLISECONDS.toNanos(800);

  /** One mistaken header must not shut a target out for hours. */
  private static final long LONGEST_RETRY_AFTER = TimeUnit.MINUTES.toNanos(5);

  /** A breaker that opens within this time of closing continues its outage. */
  private static final long RELAPSE = TimeUnit.SECONDS.toNanos(10);

  /** Once this many different calls or messages have failed as probes, the target is to blame. */
  private static final int MAX_SUSPECTS = 10;

  private static final long REPORT_INTERVAL = TimeUnit.MINUTES.toNanos(1);

  /** When the breaker was last closed. */
  final long since;

  final LongAdder rejected = new LongAdder();

  /**
   * A probe that hangs outlives its round, so the outage keeps those of the auto wait that have not
   * ended, and when each was admitted.
   */
  final Map<Ticket, Long> calls = new LinkedHashMap<>();

  final Map<Ticket, Long> borrows = new LinkedHashMap<>();

  long failedRounds;

  /** How long the earlier parts of a continued outage lasted. */
  private final long earlierNanos;

  /** The time that showed nothing about the target, and so does not lengthen the wait. */
  private long uncountedNanos;

  /** How many probes each call or message has failed in a way that may be its own fault. */
  private final Map<Object, Integer> suspects = new HashMap<>();

  private long repeatedSuspicions;
  private long lastSuspectedAt;

  private final boolean continued;
  private long nextReportAt;

  Outage(long since) {
    this(since, 0, false, since);
  }

  private Outage(long since, long earlierNanos, boolean continued, long nextReportAt) {
    this.since = since;
    this.earlierNanos = earlierNanos;
    this.continued = continued;
    this.nextReportAt = nextReportAt;
  }

  /** The outage that begins now, after this one ended at {@code closedAt}. */
  Outage next(long closedAt, long now) {
    return now - closedAt > RELAPSE
        ? new Outage(now)
        : new Outage(now, nanosSoFar(closedAt), true, nextReportAt);
  }

  /** A tenth of the outage so far, within its bounds, less the jitter. */
  long autoWait(long now, Random random) {
    long longest = longestAutoWait(now);
    long shortest = Math.max(SHORTEST_JITTERED_WAIT, longest / 2);
    return longest - (long) ((longest - shortest) * random.nextDouble());
  }

  private long longestAutoWait(long now) {
    return Math.max(SHORTEST_WAIT, Math.min(LONGEST_WAIT, nanosSoFar(now) / 10));
  }

  private long nanosSoFar(long now) {
    return earlierNanos + (now - since) - uncountedNanos;
  }

  void leaveOut(long nanos) {
    uncountedNanos += nanos;
  }

  /** See {@link CircuitBreaker#suspect}. */
  int suspect(Object work, long now) {
    boolean isRepeat = suspects.containsKey(work);
    if (failedRounds - repeatedSuspicions > MAX_SUSPECTS + 1
        || (!isRepeat && suspects.size() >= MAX_SUSPECTS)) {
      return 0;
    }
    if (isRepeat) {
      repeatedSuspicions++;
      leaveOut(now - lastSuspectedAt);
    }
    lastSuspectedAt = now;
    return suspects.merge(work, 1, Integer::sum);
  }

  /** How long a breaker that closes now ramps up for. A failure on the ramp is still a relapse. */
  long autoRampUp(long now) {
    return continued ? Math.min(RELAPSE, 2 * longestAutoWait(now)) : 0;
  }

  static long boundedRetryAfter(long nanos) {
    return Math.max(0, Math.min(nanos, LONGEST_RETRY_AFTER));
  }

  /** Whether a round of probes that begins now is reported: the first, and then one a minute. */
  boolean reportsRound(long now) {
    boolean due = now - nextReportAt >= 0;
    if (due) {
      nextReportAt = now + REPORT_INTERVAL;
    }
    return due;
  }
}

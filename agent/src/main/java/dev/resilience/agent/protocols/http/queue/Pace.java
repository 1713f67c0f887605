package dev.resilience.agent.protocols.http.queue;

/**
 * Decides when a target gets its next delivery, and how many it gets at once. The number grows
 * while the target answers as quickly as it does alone, so a backlog cannot swamp a target that has
 * just recovered. One delivery loop owns an instance. Times are those of {@link System#nanoTime}.
 */
final class Pace {
  static final int MOST_AT_ONCE = 512;

  private static final long SECOND = 1_000_000_000;
  private static final long FIRST_WAIT_NANOS = SECOND / 4;
  private static final long LONGEST_WAIT_NANOS = 10 * SECOND;
  private static final long LONGEST_RETRY_AFTER_NANOS = 300 * SECOND;

  /** A delivery may take this much longer than usual without the target being overloaded. */
  private static final long JITTER_NANOS = 50_000_000;

  private double atOnce = 1;

  /** Above this number, {@link #atOnce} grows by only one for each round of deliveries. */
  private double cautiousAbove = MOST_AT_ONCE;

  /** The mean time of a delivery that had the target nearly to itself. */
  private long unloadedNanos;

  /**
   * The mean time of the slowest delivery in each round, where a round lasts about that long. Later
   * requests wait for the slowest of those before them, so the plain mean would be too short.
   */
  private long latencyNanos;

  private long roundBeganAt;
  private long slowestInRound;

  /** Counts the failures since the last answer. Deliveries that fail together count once. */
  private int failures;

  private long firstFailureAt;
  private long lastFailureAt;
  private long waitNanos;
  private long retryAfterEndsAt;

  Pace(long now) {
    retryAfterEndsAt = now;
  }

  /** How many deliveries may be in flight. */
  int atOnce() {
    return failures > 0 ? 1 : (int) atOnce;
  }

  /** How much longer the target is to be left alone; not above 0 if it may be tried now. */
  long waitNanos(long now) {
    return Math.max(retryAfterEndsAt - now, failures > 0 ? lastFailureAt + waitNanos - now : 0);
  }

  boolean hasJustFailed() {
    return failures > 0;
  }

  /** One failure of a target that has answered before is not yet an outage. */
  boolean isFailing() {
    return failures > (latencyNanos == 0 ? 0 : 1);
  }

  TargetStatus status() {
    return new TargetStatus(isFailing(), latencyNanos);
  }

  /**
   * Takes note of a delivery that the target dealt with.
   *
   * @param delayNanos how long the request had held up later ones before this delivery
   * @param inFlight how many deliveries ran beside it, itself included
   */
  void answered(long tookNanos, long delayNanos, int inFlight, long timeoutNanos, long now) {
    failures = 0;
    waitNanos = 0;
    if (inFlight <= 2 || unloadedNanos == 0) {
      unloadedNanos = mean(unloadedNanos, tookNanos);
    }
    if (tookNanos
        > Math.min(3 * unloadedNanos + JITTER_NANOS, (unloadedNanos + timeoutNanos) / 2)) {
      atOnce = Math.max(1, atOnce - 1);
    } else if (2 * inFlight >= atOnce) {
      atOnce = Math.min(MOST_AT_ONCE, atOnce + (atOnce < cautiousAbove ? 0.5 : 1 / atOnce));
    }
    slowestInRound = Math.max(slowestInRound, tookNanos + delayNanos);
    if (latencyNanos == 0 || now - roundBeganAt >= latencyNanos) {
      latencyNanos = mean(latencyNanos, slowestInRound);
      slowestInRound = 0;
      roundBeganAt = now;
    }
  }

  /**
   * Takes note that a request was lost to a 503. With several in flight, the target may have a
   * limit of its own, and each further try to pass that limit would cost more requests.
   */
  void overloaded(int inFlight) {
    if (inFlight > 2 && failures == 0) {
      cautiousAbove = inFlight / 2.0;
      atOnce = Math.min(atOnce, inFlight);
    }
  }

  private static long mean(long sofar, long sample) {
    return Math.max(1, sofar == 0 ? sample : (3 * sofar + sample) / 4);
  }

  /**
   * Takes note of a failure. The wait doubles up to a second, or up to a tenth of a longer outage.
   *
   * @param costly whether the request was set aside, which makes further tries worth putting off
   */
  void failed(long beganAt, boolean costly, long retryAfterNanos, long now) {
    if (retryAfterNanos > retryAfterEndsAt - now) {
      retryAfterEndsAt = now + Math.min(retryAfterNanos, LONGEST_RETRY_AFTER_NANOS);
    }
    atOnce = Math.max(1, atOnce * 0.75);
    if (failures > 0 && beganAt - lastFailureAt < 0) {
      return;
    }
    if (failures++ == 0) {
      firstFailureAt = now;
    } else {
      atOnce = 1;
    }
    lastFailureAt = now;
    long longest = costly ? LONGEST_WAIT_NANOS : Math.max(SECOND, (now - firstFailureAt) / 10);
    waitNanos =
        Math.min(Math.min(longest, LONGEST_WAIT_NANOS), Math.max(FIRST_WAIT_NANOS, 2 * waitNanos));
  }
}

package dev.resilience.agent.policy.bulkhead;

import java.util.function.LongSupplier;

/**
 * Tells an {@code auto} bulkhead whether its target hangs or is overloaded, under a rule that has a
 * timeout. Latency alone cannot tell, because a burst slows a healthy target too. The watch reads
 * counts several times a second, so it costs a call nothing. Only the ticking thread uses it.
 */
public final class TargetWatch {
  /**
   * The limit while the target hangs: half of the threads that Tomcat and Jetty have by default.
   */
  public static final int HUNG_LIMIT = 100;

  /** Fewer calls than this may all be slow for reasons of their own, as reports and uploads are. */
  public static final int MANY_CALLS = 25;

  private static final int MANY_TIMEOUTS = 5;

  private static final long SECOND = 1_000_000_000;
  private static final long SHORTEST_HANG = 2 * SECOND;
  private static final long HANG_BEFORE_FIRST_ANSWER = 5 * SECOND;

  /** A longer time between two ticks means that this JVM stood still, and not the target. */
  private static final long LONGEST_STEP = SECOND / 4;

  private long lastTickAt;
  private long timeoutsSeen;
  private int inFlightSeen;

  /** For how long many calls have been in flight with no success. */
  private long crowdedNanos;

  /** For how long the target has hung, or -1 while it does not. */
  private long hungNanos = -1;

  private long nanosSinceProbe;
  private int limit = AdaptiveLimit.NONE;

  /** For how long any call has been in flight with no success. */
  private long silentNanos;

  /** For how long there has been no such silence of a second. */
  private long answeringNanos;

  private long timeoutsUnderLoad;
  private long nanosSinceTimeoutUnderLoad;

  /**
   * Takes the target's state.
   *
   * @param hasSucceeded whether a call has succeeded since the last tick
   * @param timeouts the running count of attempts that timed out
   * @param p99Nanos gives the latency of successes, or a negative number if there has been none
   */
  public void tick(
      long now,
      int inFlight,
      boolean hasSucceeded,
      long timeouts,
      long timeoutNanos,
      LongSupplier p99Nanos) {
    long step = Math.min(LONGEST_STEP, now - lastTickAt);
    boolean isMoving = hasSucceeded || inFlight == 0;
    if (isMoving) {
      crowdedNanos = 0;
      hungNanos = -1;
      limit = AdaptiveLimit.NONE;
    } else if (hungNanos >= 0) {
      limitHang(step, inFlight, timeoutNanos);
    } else {
      crowdedNanos = inFlight >= MANY_CALLS ? crowdedNanos + step : 0;
      if (crowdedNanos > 0
          && crowdedNanos >= Math.min(timeoutNanos, silenceOfAHang(p99Nanos.getAsLong()))) {
        hungNanos = 0;
        nanosSinceProbe = 0;
        limit = HUNG_LIMIT;
      }
    }
    silentNanos = isMoving ? 0 : silentNanos + step;
    countTimeouts(step, timeouts - timeoutsSeen, timeoutNanos);
    lastTickAt = now;
    timeoutsSeen = timeouts;
    inFlightSeen = inFlight;
  }

  private static long silenceOfAHang(long p99Nanos) {
    return p99Nanos < 0 ? HANG_BEFORE_FIRST_ANSWER : Math.max(SHORTEST_HANG, 2 * p99Nanos);
  }

  /**
   * The calls that hang may never be answered, even once the target is well. So one more call a
   * second finds out, until those calls have timed out and made room.
   */
  private void limitHang(long step, int inFlight, long timeoutNanos) {
    hungNanos += step;
    nanosSinceProbe = inFlight > inFlightSeen ? 0 : nanosSinceProbe + step;
    boolean isProbeDue = nanosSinceProbe >= SECOND && hungNanos < timeoutNanos;
    limit = isProbeDue ? Math.max(HUNG_LIMIT, inFlight + 1) : HUNG_LIMIT;
  }

  /** Only a call that timed out while others kept succeeding is a sign of load. */
  private void countTimeouts(long step, long more, long timeoutNanos) {
    answeringNanos = silentNanos >= Math.min(SECOND, timeoutNanos / 2) ? 0 : answeringNanos + step;
    nanosSinceTimeoutUnderLoad += step;
    if (more > 0 && answeringNanos > timeoutNanos) {
      timeoutsUnderLoad += more;
      nanosSinceTimeoutUnderLoad = 0;
    } else if (nanosSinceTimeoutUnderLoad > 2 * timeoutNanos) {
      timeoutsUnderLoad = 0;
    }
  }

  /** {@link AdaptiveLimit#NONE} unless the target hangs. */
  int limit() {
    return limit;
  }

  /** Whether the target answers, but so slowly that calls have timed out. */
  boolean isOverloaded() {
    return timeoutsUnderLoad >= MANY_TIMEOUTS && answeringNanos > 0;
  }
}

package dev.resilience.agent.spi;

/**
 * The callers that wait for one guard between two pieces of work, as status and metrics show them.
 */
public interface WaitingList {
  /**
   * How long the rule lets a {@link PatientCaller} wait; 0 if it is not to wait between its calls.
   */
  long limitNanos();

  /**
   * Returns whether the caller's next call would be rejected, and if so lists the caller as
   * waiting. One caller at a time is let go for a probe.
   *
   * @param who names the caller in the log
   * @param needsRatePermit whether the caller also waits for the rate limit
   */
  boolean mustWait(Object caller, String who, boolean needsRatePermit);

  void remove(Object caller);
}

package dev.resilience.agent.policy.breaker;

import org.jspecify.annotations.Nullable;

/**
 * An admitted call's way back to the state that admitted it; once the breaker has left that state,
 * the outcome counts for nothing. Call exactly one of the methods, once, from any thread.
 */
public interface Ticket {
  /**
   * Records the call's outcome.
   *
   * @param what names a failure in the log, such as "HTTP 503"
   */
  void record(boolean failed, boolean slow, @Nullable String what);

  /** Ends the call without an outcome. A probe's slot comes back. */
  void release();
}

package dev.resilience.agent.policy.breaker;

import org.jspecify.annotations.Nullable;

/**
 * An admitted call's way back to the state that admitted it; once the breaker has left that state,
 * the outcome counts for nothing. Call either {@link #record} or {@link #release}, once, from any
 * thread.
 */
public interface Ticket {
  /**
   * Records the call's outcome.
   *
   * @param what names a failure in the log, such as "HTTP 503"
   */
  void record(boolean failed, boolean slow, @Nullable String what);

  /** Ends the call without an outcome. A probe's slot comes back. */
  default void release() {}

  /** Whether the call was admitted to find out if the target is well again. */
  default boolean isProbe() {
    return false;
  }

  /**
   * Tells of the call's timeout as the call starts, and returns the timeout that it is to have.
   * That is shorter only for a probe which would otherwise keep all later probes out.
   *
   * @param nanos {@link Long#MAX_VALUE} for a call with no timeout
   * @param mayStopEarly whether stopping the call can do no harm, as for a read
   */
  default long timeout(long nanos, boolean mayStopEarly) {
    return nanos;
  }

  /**
   * Passes on the {@code Retry-After} of the failure that is about to be recorded.
   *
   * @param nanos negative if the target named no wait
   */
  default void retryAfter(long nanos) {}

  /**
   * Records the call as slow while it still runs. Returns the ticket to use when the call ends, or
   * null if the breaker need not hear of that.
   */
  default @Nullable Ticket recordHang() {
    record(false, true, null);
    return null;
  }
}

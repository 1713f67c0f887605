package dev.resilience.agent.spi;

/**
 * A guard's bulkhead and rate limit, for work that does not pass the guard but must respect them.
 */
public interface LimitsView {
  /** How many calls may run at once. */
  int maxConcurrentCalls();

  boolean isBulkheadFull();

  /**
   * Books a permit of the rate limit, as far ahead as a call may. Returns how long to wait for it,
   * or a negative number if there is none to be had.
   */
  long reservePermit();

  /** How long it is until the rate limit has a permit. */
  long nanosUntilPermit();
}

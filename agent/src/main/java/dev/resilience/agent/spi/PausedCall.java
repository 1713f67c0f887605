package dev.resilience.agent.spi;

/**
 * A call between two of its parts, while the application has the thread. It holds the attempt's
 * permit, or else the failure whose fallbacks are still to run. Only its first end counts.
 */
public interface PausedCall {
  boolean hasFailed();

  /** Records the outcome of a call that has ended at this time, with no further part to guard. */
  void endAt(long time, Verdict verdict);

  /** Gives back what the call holds, since it may never be continued. */
  void release();
}

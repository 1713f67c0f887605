package dev.resilience.agent.runtime;

import java.util.concurrent.Future;

/** The time, and timers on it. */
public interface Scheduler {
  /** In nanoseconds. */
  long now();

  /** Runs a short task later. */
  Future<?> schedule(long delayNanos, Runnable task);

  /** Asks that, up to this time, {@link #now} stand still whenever the whole JVM does. */
  default void leaveOutPausesUntil(long time) {}
}

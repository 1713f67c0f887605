package dev.resilience.agent.guard;

import java.util.concurrent.Future;

/** The time, and timers on it. */
public interface Scheduler {
  /** In nanoseconds. */
  long now();

  /** Runs a short task later. */
  Future<?> schedule(long delayNanos, Runnable task);
}

package dev.resilience.agent.runtime;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** Where the guards' timers, tasks and waits go. Tests put in one that runs on a fake clock. */
public interface Tasks {
  /** Runs a short task later. The task must not block. */
  Future<?> schedule(long delayNanos, Runnable task);

  /** Runs tasks on workers. Only tasks that were given under the same name can delay one. */
  Executor group(String name);

  /**
   * Runs clients' own aborts, and health checks, which can block on a dead host. It refuses rather
   * than queues, also when the JVM can start no thread.
   */
  Executor aborts();

  /** Blocks the current thread until the future is done or the time has passed. */
  void await(Future<?> future, long nanos) throws InterruptedException;
}

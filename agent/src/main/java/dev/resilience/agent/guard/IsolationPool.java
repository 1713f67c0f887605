package dev.resilience.agent.guard;

import dev.resilience.rules.ThreadPoolSettings;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads of a thread-pool bulkhead. Its permits, taken first, bound what waits here. */
public final class IsolationPool implements Executor {
  private final Line line = new Line();
  private final ThreadPoolExecutor executor;

  IsolationPool(String name, ThreadPoolSettings settings) {
    // A permit comes back a moment before its thread is free, so the next task may have to wait.
    executor =
        new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            line,
            Threads.named("pool-" + name),
            (task, full) -> line.force(task));
    configure(settings);
  }

  void configure(ThreadPoolSettings settings) {
    line.capacity = settings.queueCapacity;
    executor.setMaximumPoolSize(Math.max(executor.getCorePoolSize(), settings.maxThreadPoolSize));
    executor.setCorePoolSize(settings.coreThreadPoolSize);
    executor.setMaximumPoolSize(settings.maxThreadPoolSize);
    executor.setKeepAliveTime(
        Math.max(1, Environment.nanos(settings.keepAliveDuration)), TimeUnit.NANOSECONDS);
    executor.allowCoreThreadTimeOut(true);
  }

  /** Lets idle threads end now. Calls that are still on their way here are run all the same. */
  public void windDown() {
    executor.setKeepAliveTime(1, TimeUnit.MILLISECONDS);
  }

  @Override
  public void execute(Runnable task) {
    executor.execute(task);
    if (executor.getPoolSize() == 0) {
      executor.prestartCoreThread(); // The last thread ended just as the task was forced in.
    }
  }

  public int threads() {
    return executor.getPoolSize();
  }

  /** Calls that wait for a thread. */
  public int queued() {
    return line.size();
  }

  /** Refuses past its capacity, which is what makes the executor grow beyond its core. */
  @SuppressWarnings("serial")
  private final class Line extends LinkedBlockingQueue<Runnable> {
    volatile int capacity;

    @Override
    public boolean offer(Runnable task) {
      return size() < capacity + executor.getPoolSize() - executor.getActiveCount()
          && super.offer(task);
    }

    void force(Runnable task) {
      super.offer(task);
    }
  }
}

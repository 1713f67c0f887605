package dev.resilience.agent.guard;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.rules.ThreadPoolSettings;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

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

  /** If the JVM can start no thread now, the task waits in line for {@link #startMissingThread}. */
  @Override
  public void execute(Runnable task) {
    Runnable once = new Once(task);
    try {
      executor.execute(once);
    } catch (OutOfMemoryError noThreadNow) {
      line.force(once);
    }
    startMissingThread(); // The last thread may have ended just as the task was forced in.
  }

  /** Starts a thread if calls wait and none is left, as happens when the heap has been full. */
  public void startMissingThread() {
    if (!line.isEmpty() && executor.getPoolSize() == 0) {
      try {
        if (!executor.prestartCoreThread()) {
          executor.execute(new Once(null)); // A pool without core threads starts one for a task.
        }
      } catch (OutOfMemoryError noThreadNow) {
        // The housekeeper tries again.
      }
    }
  }

  public int threads() {
    return executor.getPoolSize();
  }

  /** Calls that wait for a thread. */
  public int queued() {
    return line.size();
  }

  /** An executor that fails to start a thread may or may not have queued the task. */
  @SuppressWarnings("serial")
  private static final class Once extends AtomicReference<@Nullable Runnable> implements Runnable {
    Once(@Nullable Runnable task) {
      super(task);
    }

    @Override
    public void run() {
      Runnable task = getAndSet(null);
      try {
        if (task != null) {
          task.run();
        }
      } catch (VirtualMachineError survived) {
        // The thread goes on, since the JVM may be unable to start another.
      }
    }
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

package dev.resilience.agent.guard.scenario;

import dev.resilience.agent.policy.FakeClock;
import dev.resilience.agent.runtime.Tasks;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Runs timers and workers' tasks in order of time, on whichever thread lets time pass. */
final class FakeTasks implements Tasks {
  final FakeClock clock = new FakeClock();
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::number));
  private long scheduled;

  private record Timer(long due, long number, FutureTask<?> task) {}

  @Override
  public synchronized Future<?> schedule(long delayNanos, Runnable task) {
    FutureTask<?> timer = new FutureTask<>(task, null);
    timers.add(new Timer(clock.nanoTime() + Math.max(0, delayNanos), scheduled++, timer));
    return timer;
  }

  @Override
  public Executor group(String name) {
    return task -> {
      var unused = schedule(0, task);
    };
  }

  @Override
  public Executor aborts() {
    return group("aborts");
  }

  @Override
  public void await(Future<?> future, long nanos) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    runUntil(future, nanos);
  }

  /** Runs the timers until the future is done, or that much time has passed. */
  void runUntil(Future<?> future, long nanos) {
    long end = clock.nanoTime() + nanos;
    while (!future.isDone()) {
      Timer next = nextDueBy(end);
      clock.advanceNanos(Math.max(0, (next == null ? end : next.due()) - clock.nanoTime()));
      if (next == null) {
        return;
      }
      if (!next.task().isCancelled()) {
        runOrThrow(next.task());
      }
    }
  }

  private synchronized Timer nextDueBy(long time) {
    return timers.isEmpty() || timers.peek().due() > time ? null : timers.poll();
  }

  private static void runOrThrow(FutureTask<?> task) {
    task.run();
    try {
      task.get();
    } catch (CancellationException cancelledByItself) {
      // A timer may cancel itself as it runs.
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError(e);
    }
  }
}

package dev.resilience.agent.clients.results.futures;

import dev.resilience.agent.runtime.CallerContext;
import dev.resilience.agent.runtime.Environment;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The outcome of a future that tells nobody when it ends, and so has to be asked. */
class PolledFuture extends CompletableFuture<@Nullable Object> {
  final Environment environment;
  final Future<?> future;
  private final long startingThread = Thread.currentThread().getId();
  private final AtomicBoolean isAwaited = new AtomicBoolean();

  PolledFuture(Future<?> future, Environment environment) {
    this.future = future;
    this.environment = environment;
  }

  /** Takes the future's outcome if it has one. Returns whether that has reached the guard. */
  final boolean check() {
    if (!isDone()) {
      ask();
    }
    synchronized (this) {
      return isDone();
    }
  }

  void ask() {
    try {
      if (future.isDone()) {
        read();
      }
    } catch (RuntimeException cannotBeAsked) {
      awaitOnWorker();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void read() {
    CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();
    Futures.copy(future, outcome);
    outcome.whenComplete(this::settle);
  }

  /** The monitor has a caller wait while another thread is giving the attempt's permit back. */
  synchronized void settle(@Nullable Object value, @Nullable Throwable failure) {
    if (failure == null) {
      complete(value);
    } else {
      completeExceptionally(failure);
    }
  }

  /** The isDone of any other class may take a lock, for which an unrelated call must not wait. */
  boolean mayBeCheckedHere() {
    return future instanceof FutureTask
        || future instanceof ForkJoinTask
        || startingThread == Thread.currentThread().getId();
  }

  /**
   * Waits on the current thread, or returns false if that is not safe: some futures give up their
   * work when a timed wait has passed.
   */
  boolean awaitHere(long nanos) throws InterruptedException {
    if (future.getClass() != FutureTask.class) {
      return false;
    }
    try {
      future.get(nanos, TimeUnit.NANOSECONDS);
    } catch (ExecutionException | TimeoutException | CancellationException seenByCheck) {
      // The check below reads any outcome again.
    }
    check();
    return true;
  }

  /** Has a worker wait in place of the caller, who then need not wait for the next poll. */
  void awaitOnWorker() {
    if (!isDone() && isAwaited.compareAndSet(false, true)) {
      environment
          .tasks
          .group("futures of " + future.getClass().getName())
          .execute(new CallerContext(future.getClass()).around(this::read));
    }
  }
}

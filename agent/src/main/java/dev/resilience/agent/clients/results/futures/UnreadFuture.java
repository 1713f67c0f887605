package dev.resilience.agent.clients.results.futures;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.TimedOut;
import java.lang.invoke.MethodType;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a future whose {@code get} does work of its own, so that only a caller may call
 * it. If the future ends while no caller waits through the agent, this object is its own result,
 * which stands for an outcome that nobody has read.
 */
public final class UnreadFuture extends PolledFuture {
  /** Whether a caller is waiting, or may be about to, so that its get will show the outcome. */
  private final BooleanSupplier willBeRead;

  private final AtomicInteger readers = new AtomicInteger();

  /** What the future's get threw in place of an ExecutionException. */
  volatile @Nullable Throwable thrownByGet;

  UnreadFuture(Future<?> future, Environment environment, BooleanSupplier willBeRead) {
    super(future, environment);
    this.willBeRead = willBeRead;
  }

  @Override
  void ask() {
    if (readers.get() == 0 && !willBeRead.getAsBoolean() && hasEnded()) {
      if (!(future instanceof FutureTask)) {
        environment.events.warnOfNoEffect(
            "the get method of "
                + future.getClass().getName()
                + " may do work of its own, so the agent does not call it, and takes such a future"
                + " for healthy unless a caller is waiting for it under a timeout, retry or fallback");
      }
      settle(this, null);
    }
  }

  /** Returns the failure if it can be seen without the application's get, as a FutureTask's can. */
  public @Nullable Throwable visibleFailure() {
    if (!(future instanceof FutureTask)) {
      return null;
    }
    try {
      MethodType timedGet = MethodType.methodType(Object.class, long.class, TimeUnit.class);
      Access.lookup()
          .findSpecial(FutureTask.class, "get", timedGet, FutureTask.class)
          .invoke(future, 0L, TimeUnit.NANOSECONDS);
      return null;
    } catch (ExecutionException failed) {
      return failed.getCause();
    } catch (CancellationException cancelled) {
      return cancelled;
    } catch (Throwable hasNotRun) {
      return null;
    }
  }

  private boolean hasEnded() {
    try {
      return future.isDone();
    } catch (RuntimeException cannotBeAsked) {
      return true;
    }
  }

  /**
   * Makes the caller's own call of get, on its thread, and takes the outcome. An interrupt and the
   * end of a timed wait are the caller's, and no outcome.
   *
   * @param nanos how long the caller waits, or {@link Environment#NEVER}
   * @param timed the token of the rule's timeout, which this method ends
   */
  void read(long nanos, @Nullable ResilienceCall timed)
      throws InterruptedException, TimeoutException {
    readers.incrementAndGet();
    try {
      Object value = null;
      Throwable thrown = null;
      try {
        value = nanos == Environment.NEVER ? future.get() : future.get(nanos, TimeUnit.NANOSECONDS);
      } catch (Throwable failure) {
        thrown = failure;
      }
      Throwable failure = Calls.failureAtExit(timed, value, thrown, null);
      if (failure instanceof InterruptedException) {
        throw (InterruptedException) failure;
      }
      if (failure instanceof TimeoutException && !Causes.include(failure, TimedOut.class)) {
        throw (TimeoutException) failure;
      }
      if (failure instanceof ExecutionException && failure.getCause() != null) {
        failure = failure.getCause();
      } else if (failure == thrown) {
        thrownByGet = thrown;
      }
      settle(value, failure);
    } finally {
      readers.decrementAndGet();
    }
  }
}

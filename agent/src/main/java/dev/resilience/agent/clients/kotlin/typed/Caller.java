package dev.resilience.agent.clients.kotlin.typed;

import dev.resilience.agent.clients.kotlin.ValueClass;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.TimedOut;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import kotlin.ResultKt;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.ContinuationInterceptor;
import kotlin.coroutines.ContinuationKt;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import org.jspecify.annotations.Nullable;

/** The coroutine that has called a guarded function: it gets the outcome, and may be cancelled. */
@SuppressWarnings({"FutureReturnValueIgnored", "NullAway.Init"})
final class Caller {
  final Continuation<Object> continuation;
  final Jobs jobs;
  final @Nullable ValueClass valueClass;

  /** The guard sets it before anything else happens. */
  volatile CompletableFuture<@Nullable Object> outcome;

  /** What the function last returned without suspending. */
  volatile SuspendAttempt.@Nullable Returned returned;

  private final Environment environment;

  /** The attempts and fallbacks in flight. They see a cancel themselves, and clean up first. */
  private final AtomicInteger running = new AtomicInteger();

  Caller(
      Continuation<Object> continuation,
      Jobs jobs,
      @Nullable ValueClass valueClass,
      Environment environment) {
    this.environment = environment;
    this.continuation = continuation;
    this.jobs = jobs;
    this.valueClass = valueClass;
  }

  boolean isCancelled() {
    return jobs.cancellationOf(continuation.getContext()) != null;
  }

  void attemptBegan() {
    running.incrementAndGet();
  }

  void attemptEnded() {
    running.decrementAndGet();
  }

  /** Ends a wait for a permit, a retry or a fallback's turn, once the caller has been cancelled. */
  void endWaitIfCancelled() {
    if (running.get() == 0 && !outcome.isDone() && isCancelled()) {
      outcome.cancel(true);
    }
  }

  /** What the function returns to its caller, once the guard has begun the call. */
  @Nullable Object returnOrSuspend() throws Throwable {
    boolean isDone = outcome.isDone();
    if (isDone) {
      Object result = outcome.handle(this::asResult).join();
      ResultKt.throwOnFailure(result);
      // Only the function's own code knows in which form it returns a value class at once.
      SuspendAttempt.Returned own = returned;
      if (valueClass == null || (own != null && own.boxed == result)) {
        return valueClass == null || own == null ? result : own.value;
      }
    }
    // Without a dispatcher the caller would go on inside this call, and a loop would fill the
    // stack.
    Executor resumer =
        isDone && continuation.getContext().get(ContinuationInterceptor.Key) == null
            ? environment.tasks.group("coroutines")
            : Runnable::run;
    Runnable stopWatching = jobs.onCancel(continuation.getContext(), this::endWaitIfCancelled);
    outcome.whenComplete(
        (value, failure) -> {
          stopWatching.run();
          Object result = asResult(value, failure);
          // This resumes the caller on its own dispatcher, whichever thread has ended the call.
          resumer.execute(() -> ContinuationKt.startCoroutine(unused -> result, continuation));
        });
    return IntrinsicsKt.getCOROUTINE_SUSPENDED();
  }

  private @Nullable Object asResult(@Nullable Object value, @Nullable Throwable failure) {
    if (failure == null) {
      return value;
    }
    Throwable cancellation =
        failure.getClass() == CancellationException.class
            ? jobs.cancellationOf(continuation.getContext())
            : null;
    Object failed = ResultKt.createFailure(cancellation != null ? cancellation : failure);
    boolean isOurs =
        Causes.include(failure, Rejected.class) || Causes.include(failure, TimedOut.class);
    return isOurs && valueClass != null && valueClass.isResult()
        ? valueClass.boxed(failed)
        : failed;
  }
}

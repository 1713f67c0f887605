package dev.resilience.agent.clients.kotlin.typed;

import dev.resilience.agent.clients.kotlin.SuspendingCode;
import dev.resilience.agent.clients.kotlin.ValueClass;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.EnclosingAttempt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import kotlin.Result;
import kotlin.ResultKt;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import kotlin.coroutines.jvm.internal.CoroutineStackFrame;
import kotlin.jvm.functions.Function1;
import org.jspecify.annotations.Nullable;

/** One run of a suspend function, as a future. It is the continuation that the function ends in. */
final class SuspendAttempt extends CompletableFuture<@Nullable Object>
    implements Continuation<Object>, CoroutineStackFrame {
  /** For this long after a stop, no call of the function is rejected. */
  private static final long EXEMPT_NANOS = TimeUnit.SECONDS.toNanos(1);

  final EnclosingAttempt inside = CallStack.current().attempt();

  private final Caller caller;
  private final Consumer<Object> drop;
  private final CountDownLatch ended = new CountDownLatch(1);
  private final AtomicBoolean isCounted = new AtomicBoolean(true);

  /** Null unless the attempt has been stopped. */
  private volatile @Nullable Long stoppedAt;

  /** Null if the function runs in its caller's very context. */
  private final Jobs.@Nullable Scope scope;

  /** A value that the function returned without suspending. A failed Result is such a value too. */
  static final class Returned {
    final @Nullable Object value;

    /** The same value, in the form with which a caller is resumed. */
    final @Nullable Object boxed;

    Returned(@Nullable Object value, @Nullable ValueClass valueClass) {
      this.value = value;
      boxed = valueClass == null ? value : valueClass.boxed(value);
    }
  }

  /** {@code drop} takes a value that comes after the attempt was stopped. */
  SuspendAttempt(Caller caller, boolean mayBeStopped, Consumer<Object> drop) {
    this.caller = caller;
    this.drop = drop;
    scope = mayBeStopped ? caller.jobs.openScope(caller.continuation.getContext()) : null;
  }

  /** Runs the function on this thread, or else on the caller's dispatcher. */
  void start(SuspendingCode code, boolean isInPlace) {
    caller.attemptBegan();
    Function1<Continuation<? super Object>, @Nullable Object> body =
        continuation -> {
          try {
            Object result = isDone() ? null : code.start(continuation);
            return result == IntrinsicsKt.getCOROUTINE_SUSPENDED()
                ? result
                : new Returned(result, caller.valueClass);
          } catch (Throwable thrown) {
            return ResultKt.createFailure(thrown);
          }
        };
    Continuation<Unit> coroutine = IntrinsicsKt.createCoroutineUnintercepted(body, this);
    (isInPlace ? coroutine : IntrinsicsKt.intercepted(coroutine)).resumeWith(Unit.INSTANCE);
  }

  @Override
  public void resumeWith(Object result) {
    if (scope != null) {
      scope.close();
    }
    ended.countDown();
    if (result instanceof Result.Failure) {
      completeExceptionally(((Result.Failure) result).exception);
    } else {
      Object value = result;
      if (result instanceof Returned) {
        caller.returned = (Returned) result;
        value = ((Returned) result).boxed;
      }
      if (!complete(value) && value != null) {
        drop.accept(value);
      }
    }
    uncount();
  }

  private void uncount() {
    if (isCounted.getAndSet(false)) {
      caller.attemptEnded();
    }
  }

  /** The future goes first, since the function answers its cancellation with an exception. */
  @Override
  public boolean cancel(boolean mayInterrupt) {
    boolean cancelled = !isDone() && super.cancel(mayInterrupt);
    if (cancelled) {
      stoppedAt = System.nanoTime();
      uncount();
      if (scope != null) {
        scope.stop();
      }
    }
    return cancelled;
  }

  /** Whether the function is in its catch and finally blocks, after a stop or a cancel. */
  boolean isCleaningUp() {
    Long since = stoppedAt;
    return since != null ? System.nanoTime() - since < EXEMPT_NANOS : caller.isCancelled();
  }

  void awaitEnd(long millis) {
    try {
      boolean unused = ended.await(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public CoroutineContext getContext() {
    return scope == null ? caller.continuation.getContext() : scope.context();
  }

  @Override
  public @Nullable CoroutineStackFrame getCallerFrame() {
    return caller.continuation instanceof CoroutineStackFrame
        ? (CoroutineStackFrame) caller.continuation
        : null;
  }

  @Override
  public @Nullable StackTraceElement getStackTraceElement() {
    return null;
  }
}

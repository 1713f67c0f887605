package dev.resilience.agent.clients.kotlin.typed;

import java.lang.reflect.Method;
import java.util.concurrent.CancellationException;
import kotlin.Result;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import kotlin.jvm.functions.Function2;
import kotlinx.coroutines.CompletableJob;
import kotlinx.coroutines.CoroutineScope;
import kotlinx.coroutines.CoroutineScopeKt;
import kotlinx.coroutines.DisposableHandle;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.JobKt;
import org.jspecify.annotations.Nullable;

/** Cancellation where the application has kotlinx.coroutines. */
final class KotlinxJobs extends Jobs {
  /** Returns the handle that attaches a job to its parent, which no public method does. */
  private final Method parentHandle;

  KotlinxJobs() throws ReflectiveOperationException {
    parentHandle =
        Class.forName("kotlinx.coroutines.JobSupport", false, Job.class.getClassLoader())
            .getMethod("getParentHandle$kotlinx_coroutines_core");
  }

  @Override
  @Nullable Throwable cancellationOf(CoroutineContext context) {
    Job job = context.get(Job.Key);
    return job != null && job.isCancelled() ? job.getCancellationException() : null;
  }

  @Override
  Runnable onCancel(CoroutineContext context, Runnable action) {
    Job job = context.get(Job.Key);
    if (job == null) {
      return super.onCancel(context, action);
    }
    return job.invokeOnCompletion(
            true,
            true,
            cause -> {
              action.run();
              return Unit.INSTANCE;
            })
        ::dispose;
  }

  @Override
  boolean canStop() {
    return true;
  }

  @Override
  Scope openScope(CoroutineContext outer) {
    return new AttemptScope(outer);
  }

  /** This is a coroutineScope, since a flow may not emit from inside any other kind of job. */
  @SuppressWarnings("NullAway.Init") // The block runs before coroutineScope returns.
  private final class AttemptScope implements Scope, Continuation<Object> {
    private final CoroutineContext outer;
    private CoroutineContext inner;
    private Continuation<? super Object> end;

    AttemptScope(CoroutineContext outer) {
      this.outer = outer;
      Function2<CoroutineScope, Continuation<? super Object>, Object> block =
          (scope, continuation) -> {
            inner = scope.getCoroutineContext();
            end = continuation;
            return IntrinsicsKt.getCOROUTINE_SUSPENDED();
          };
      CoroutineScopeKt.coroutineScope(block, this);
    }

    @Override
    public CoroutineContext context() {
      return inner;
    }

    @Override
    public void stop() {
      Job job = JobKt.getJob(inner);
      job.cancel(new CancellationException("resilience: stopped the call"));
      try {
        Object tie = parentHandle.invoke(job);
        if (tie != null) {
          ((DisposableHandle) tie).dispose();
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void close() {
      end.resumeWith(Unit.INSTANCE);
    }

    @Override
    public CoroutineContext getContext() {
      return outer;
    }

    /**
     * A coroutine that the function launched in its own context fails the caller's job, as it does
     * without the agent.
     */
    @Override
    public void resumeWith(Object result) {
      Throwable failure =
          result instanceof Result.Failure ? ((Result.Failure) result).exception : null;
      if (failure != null && !(failure instanceof CancellationException)) {
        CompletableJob child = JobKt.Job(outer.get(Job.Key));
        child.completeExceptionally(failure);
      }
    }
  }
}

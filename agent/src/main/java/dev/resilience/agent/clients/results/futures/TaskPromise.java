package dev.resilience.agent.clients.results.futures;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The caller's future where a method declares Future, RunnableFuture or FutureTask. */
@SuppressWarnings("FutureReturnValueIgnored")
final class TaskPromise extends FutureTask<@Nullable Object> {
  /** Completes once this future is done. */
  final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

  private final FutureOutcome outcome;

  TaskPromise(FutureOutcome outcome) {
    super(() -> null);
    this.outcome = outcome;
    outcome.whole().whenComplete(this::settle);
  }

  private void settle(@Nullable Object value, @Nullable Throwable failure) {
    if (failure == null) {
      set(value);
    } else if (failure instanceof CancellationException) {
      super.cancel(false);
    } else {
      setException(Causes.unwrap(failure));
    }
  }

  /** Another thread may have ended the call, and not yet have told this future. */
  private void settleIfEnded() {
    if (outcome.whole().isDone()) {
      outcome.whole().whenComplete(this::settle);
    }
  }

  @Override
  protected void done() {
    ended.complete(null);
  }

  @Override
  public void run() {
    outcome.run();
  }

  @Override
  public boolean isDone() {
    outcome.check();
    return super.isDone();
  }

  @Override
  public boolean isCancelled() {
    outcome.check();
    Future<?> unread = outcome.unread();
    return unread != null ? unread.isCancelled() : super.isCancelled();
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    outcome.check();
    boolean cancelled = !outcome.whole().isDone() && outcome.whole().cancel(mayInterrupt);
    settleIfEnded();
    return cancelled;
  }

  @Override
  public @Nullable Object get() throws InterruptedException, ExecutionException {
    try {
      outcome.await(Environment.NEVER);
    } catch (TimeoutException notDeclaredByGet) {
      throw new ExecutionException(notDeclaredByGet);
    }
    Future<?> unread = outcome.unread();
    return unread != null ? unread.get() : outcomeOfCall();
  }

  @Override
  public @Nullable Object get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    outcome.await(unit.toNanos(timeout));
    Future<?> unread = outcome.unread();
    if (unread != null) {
      return unread.get(timeout, unit);
    }
    if (!outcome.whole().isDone()) {
      throw new TimeoutException();
    }
    return outcomeOfCall();
  }

  private @Nullable Object outcomeOfCall() throws InterruptedException, ExecutionException {
    settleIfEnded();
    try {
      return super.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException && outcome.wasThrownByGet(e.getCause())) {
        throw (RuntimeException) e.getCause();
      }
      throw e;
    }
  }
}

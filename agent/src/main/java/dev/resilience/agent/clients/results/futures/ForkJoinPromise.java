package dev.resilience.agent.clients.results.futures;

import dev.resilience.agent.runtime.Causes;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;

/** The caller's future where a method declares ForkJoinTask. */
@SuppressWarnings({"FutureReturnValueIgnored", "serial"})
final class ForkJoinPromise extends ForkJoinTask<@Nullable Object> {
  private final FutureOutcome outcome;
  private volatile @Nullable Object result;

  ForkJoinPromise(FutureOutcome outcome) {
    this.outcome = outcome;
    outcome.whole().whenComplete(this::settle);
  }

  private void settle(@Nullable Object value, @Nullable Throwable failure) {
    if (failure == null) {
      complete(value);
    } else if (failure instanceof CancellationException) {
      super.cancel(false);
    } else {
      completeExceptionally(Causes.unwrap(failure));
    }
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    outcome.check();
    return outcome.whole().cancel(mayInterrupt) && super.cancel(mayInterrupt);
  }

  @Override
  public @Nullable Object getRawResult() {
    return result;
  }

  @Override
  protected void setRawResult(@Nullable Object value) {
    result = value;
  }

  /** This task ends with the whole call, which may go on after the attempt. */
  @Override
  protected boolean exec() {
    outcome.run();
    return false;
  }
}

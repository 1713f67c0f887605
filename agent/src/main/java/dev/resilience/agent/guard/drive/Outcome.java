package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.call.Expiry;
import dev.resilience.agent.runtime.Causes;
import java.io.InterruptedIOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** How a piece of work ended. */
final class Outcome {
  final @Nullable Object result;
  final @Nullable Throwable thrown;
  final Expiry expiry;

  /** Whether its caller walked away from it. */
  final boolean stillRuns;

  Outcome(@Nullable Object result, @Nullable Throwable thrown, Expiry expiry, boolean stillRuns) {
    this.result = result;
    this.thrown = thrown;
    this.expiry = expiry;
    this.stillRuns = stillRuns;
  }

  /** Takes what a future hands to its dependents. */
  static Outcome of(@Nullable Object result, @Nullable Throwable thrown) {
    return new Outcome(
        result, thrown == null ? null : Causes.unwrap(thrown), Expiry.IN_TIME, false);
  }

  static Outcome timedOut() {
    return new Outcome(null, new TimeoutException(), Expiry.STOPPED, false);
  }

  /** An interrupt cancels the future, and stays on the thread. */
  static Outcome await(CompletableFuture<?> future) {
    try {
      return of(future.get(), null);
    } catch (ExecutionException e) {
      return of(null, e.getCause());
    } catch (CancellationException e) {
      return of(null, e);
    } catch (InterruptedException e) {
      future.cancel(true);
      Thread.currentThread().interrupt();
      return of(null, new InterruptedIOException("interrupted"));
    }
  }

  /** Makes this the call's outcome. */
  void replace(Call call) {
    if (thrown == null) {
      call.answer(result);
    } else {
      call.fail(thrown);
    }
  }
}

package dev.resilience.agent.clients.apache.v5;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.hc.core5.concurrent.BasicFuture;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.jspecify.annotations.Nullable;

/** The client's callback as a future, and the other way round. */
final class Completing implements FutureCallback<@Nullable Object> {
  final CompletableFuture<@Nullable Object> future = new CompletableFuture<>();

  static void settle(
      BasicFuture<@Nullable Object> future, @Nullable Object value, @Nullable Throwable thrown) {
    if (thrown == null) {
      future.completed(value);
    } else if (thrown instanceof CancellationException) {
      future.cancel(true);
    } else {
      future.failed(asException(thrown));
    }
  }

  static Exception asException(Throwable thrown) {
    return thrown instanceof Exception ? (Exception) thrown : new ExecutionException(thrown);
  }

  @Override
  public void completed(@Nullable Object value) {
    future.complete(value);
  }

  @Override
  public void failed(Exception failure) {
    future.completeExceptionally(failure);
  }

  @Override
  public void cancelled() {
    future.cancel(false);
  }
}

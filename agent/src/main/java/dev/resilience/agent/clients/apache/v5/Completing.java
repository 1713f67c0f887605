package dev.resilience.agent.clients.apache.v5;

import java.util.concurrent.CompletableFuture;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.jspecify.annotations.Nullable;

/** The client's callback as a future. */
final class Completing implements FutureCallback<@Nullable Object> {
  final CompletableFuture<@Nullable Object> future = new CompletableFuture<>();

  /**
   * The caller's own callback, if it is to be told too. Any exception of its stays on its thread.
   */
  @Nullable FutureCallback<@Nullable Object> next;

  @Override
  public void completed(@Nullable Object value) {
    future.complete(value);
    if (next != null) {
      next.completed(value);
    }
  }

  @Override
  public void failed(Exception failure) {
    future.completeExceptionally(failure);
    if (next != null) {
      next.failed(failure);
    }
  }

  @Override
  public void cancelled() {
    future.cancel(false);
    if (next != null) {
      next.cancelled();
    }
  }
}

package dev.resilience.agent.clients.apache.v5;

import java.util.concurrent.CompletableFuture;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.jspecify.annotations.Nullable;

/** Completes a future with what the client reports. */
final class FutureCompleter implements FutureCallback<@Nullable Object> {
  private final CompletableFuture<@Nullable Object> future;
  private final @Nullable FutureCallback<@Nullable Object> next;

  /** The next callback is the caller's own, if that is to be told too. */
  FutureCompleter(
      CompletableFuture<@Nullable Object> future, @Nullable FutureCallback<@Nullable Object> next) {
    this.future = future;
    this.next = next;
  }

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

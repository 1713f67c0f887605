package dev.resilience.agent.clients.jdkhttp.java11;

import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The future of a request. As with the client's own, cancelling a dependent of it stops the call.
 */
final class ResponseFuture<T> extends CompletableFuture<T> {
  private final Future<?> call;

  private ResponseFuture(Future<?> call) {
    this.call = call;
  }

  static CompletableFuture<?> following(CompletableFuture<@Nullable Object> call) {
    ResponseFuture<@Nullable Object> future = new ResponseFuture<>(call);
    Future<?> unused =
        call.whenComplete(
            (response, failure) -> {
              if (failure != null) {
                future.completeExceptionally(failure);
              } else if (!future.complete(response) && response != null) {
                Bodies.discard(((HttpResponse<?>) response).body());
              }
            });
    return future;
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    boolean cancelled = super.cancel(mayInterrupt);
    if (cancelled) {
      call.cancel(mayInterrupt);
    }
    return cancelled;
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new ResponseFuture<>(call);
  }
}

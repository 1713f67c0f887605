package dev.resilience.agent.guard.drive;

import java.util.concurrent.CompletableFuture;

/** The future that an async call's caller holds. Cancelling it reaches the attempt in flight. */
final class Promise<T> extends CompletableFuture<T> {
  private final AsyncCall call;

  Promise(AsyncCall call) {
    this.call = call;
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean cancelled = super.cancel(mayInterruptIfRunning);
    if (cancelled) {
      call.cancel(mayInterruptIfRunning);
    }
    return cancelled;
  }
}

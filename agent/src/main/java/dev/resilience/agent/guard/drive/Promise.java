package dev.resilience.agent.guard.drive;

import java.util.concurrent.CompletableFuture;

/** The future that an async call's caller holds. Cancelling it reaches the attempt in flight. */
final class Promise<T> extends CompletableFuture<T> {
  private final AsyncCall call;
  private final boolean dependentsCancel;

  Promise(AsyncCall call, boolean dependentsCancel) {
    this.call = call;
    this.dependentsCancel = dependentsCancel;
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean cancelled = super.cancel(mayInterruptIfRunning);
    if (cancelled) {
      call.cancel(mayInterruptIfRunning);
    }
    return cancelled;
  }

  /** Overrides the method that Java 9 added, through which every dependent is made. */
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return dependentsCancel ? new Promise<>(call, true) : new CompletableFuture<>();
  }
}

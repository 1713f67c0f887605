package dev.resilience.agent.guard.drive;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The future that an async call's caller holds. Cancelling or completing it reaches the attempt in
 * flight, so the driver completes it through {@link #answer} and {@link #fail}.
 */
final class Promise<T> extends CompletableFuture<T> {
  private final AsyncDriver call;

  /** The value that the caller itself has completed this future with. */
  private volatile @Nullable Object given;

  Promise(AsyncDriver call) {
    this.call = call;
  }

  boolean answer(@Nullable T value) {
    return super.complete(value);
  }

  void fail(Throwable failure) {
    super.completeExceptionally(failure);
  }

  /** Whether a result is the caller's own, which must not be closed. */
  boolean wasGiven(@Nullable Object result) {
    return result != null && result == given;
  }

  @Override
  public boolean complete(T value) {
    boolean completed = super.complete(value);
    if (completed) {
      given = value;
      call.completeOwnFuture(own -> own.complete(value));
    }
    return completed;
  }

  @Override
  public boolean completeExceptionally(Throwable failure) {
    boolean completed = super.completeExceptionally(failure);
    if (completed) {
      call.completeOwnFuture(own -> own.completeExceptionally(failure));
    }
    return completed;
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

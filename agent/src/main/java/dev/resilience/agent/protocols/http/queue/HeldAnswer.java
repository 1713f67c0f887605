package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.spi.GuardView;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The 202 of a stored request, which comes when its hold is over. A timer ends the hold, so an
 * async call occupies no thread meanwhile. An interrupt or a cancellation only ends the hold early:
 * the request will be delivered, so its writer must not be told that it failed.
 */
public final class HeldAnswer extends CompletableFuture<@Nullable Object> {
  /** Makes the 202 in the types of the writer's client. */
  public interface Responder {
    CompletableFuture<?> respond() throws Throwable;
  }

  private final GuardView guard;
  private final Receipt receipt;
  private final Responder responder;
  private final AtomicBoolean released = new AtomicBoolean();

  private HeldAnswer(GuardView guard, Receipt receipt, Responder responder) {
    this.guard = guard;
    this.receipt = receipt;
    this.responder = responder;
  }

  public static CompletableFuture<?> of(GuardView guard, Receipt receipt, Responder responder) {
    HeldAnswer answer = new HeldAnswer(guard, receipt, responder);
    answer.releaseWhenDue();
    return answer;
  }

  private void releaseWhenDue() {
    long nanos = receipt.holdNanos();
    if (nanos <= 0) {
      release();
    } else {
      Future<?> unused =
          guard.environment().schedule(nanos, () -> guard.onWorker(this::releaseWhenDue));
    }
  }

  private void release() {
    if (!released.compareAndSet(false, true)) {
      return;
    }
    try {
      Future<?> unused =
          responder
              .respond()
              .whenComplete(
                  (response, failure) -> {
                    if (failure == null) {
                      complete(response);
                    } else {
                      fail(failure);
                    }
                  });
    } catch (Throwable failure) {
      fail(failure);
    }
  }

  /**
   * A writer that cannot be given its 202 gets a failure, so its request should not be delivered.
   */
  private void fail(Throwable failure) {
    receipt.withdraw();
    completeExceptionally(failure);
  }

  /** A blocking writer waits here. It keeps an interrupt for later. */
  @Override
  public @Nullable Object get() throws InterruptedException, ExecutionException {
    boolean interrupted = false;
    boolean over = false;
    while (!over && !isDone() && receipt.holdNanos() > 0) {
      try {
        super.get(receipt.holdNanos(), TimeUnit.NANOSECONDS);
      } catch (TimeoutException | ExecutionException e) {
        // The loop's condition sees either.
      } catch (InterruptedException e) {
        interrupted = true;
        over = receipt.endHold();
      }
    }
    interrupted |= Thread.interrupted();
    release();
    try {
      return super.get();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The thread that cancels may be an event loop, so a worker writes to the disk. */
  @Override
  public boolean cancel(boolean mayInterrupt) {
    guard.onWorker(
        () -> {
          if (receipt.endHold()) {
            release();
          }
        });
    return false;
  }
}

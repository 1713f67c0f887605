package legacy.safety;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import legacy.safety.Dropping.Handle;

/** Callers that do more with a method's future than wait for it. */
public final class OwnFutures {
  private OwnFutures() {}

  /** A future with a class of its own. */
  public static final class Ticket extends CompletableFuture<Handle> {}

  /**
   * Returns how the method's own future has ended, after the caller has completed the one it got.
   */
  public static String complete(boolean normally) {
    CompletableFuture<Handle> own = new CompletableFuture<>();
    if (normally) {
      patient(own).complete(new Handle("given"));
    } else {
      patient(own).completeExceptionally(new IOException("gave up"));
    }
    return own.handle(
            (value, failure) ->
                failure == null ? "closed " + Tally.of("given") : failure.getMessage())
        .getNow("pending");
  }

  /** Returns whether the caller got a ticket, and whether a second call found the bulkhead full. */
  public static String castUnderBulkhead() {
    CompletableFuture<Handle> first = narrow();
    boolean wasFull = narrow().handle((value, failure) -> failure != null).join();
    first.complete(new Handle("ticket"));
    return (first instanceof Ticket) + " " + wasFull + " " + (narrow() instanceof Ticket);
  }

  public static boolean castUnderTimeout() {
    return patient(new Ticket()) instanceof Ticket;
  }

  static CompletableFuture<Handle> patient(CompletableFuture<Handle> own) {
    return own;
  }

  static CompletableFuture<Handle> narrow() {
    return new Ticket();
  }
}

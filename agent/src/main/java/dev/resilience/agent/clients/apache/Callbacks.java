package dev.resilience.agent.clients.apache;

import dev.resilience.agent.protocols.http.Interposed;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Makes the {@code FutureCallback} of version 4 or 5, which differ only in their package. */
public final class Callbacks {
  private Callbacks() {}

  /**
   * Returns a callback that completes the future with what the client reports.
   *
   * @param next the caller's own callback, if that is to be told too
   */
  @SuppressWarnings("unchecked") // The class of a generic interface has no type argument.
  public static <T> T completing(
      CompletableFuture<@Nullable Object> future, Class<? super T> type, @Nullable T next) {
    Interposed.Handler report =
        (method, arguments, own) -> {
          if (method.equals("completed")) {
            future.complete(arguments[0]);
          } else if (method.equals("failed")) {
            future.completeExceptionally((Exception) arguments[0]);
          } else if (method.equals("cancelled")) {
            future.cancel(false);
          } else {
            return own.call();
          }
          return next == null ? null : own.call();
        };
    return (T) Interposed.before(next != null ? next : future, type, report);
  }
}

package dev.resilience.agent.spi;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An operation whose attempts are not runs of a woven method: each is a subscription, say. See
 * {@link Calls#start}.
 */
public interface StartsAttempts extends AsyncOperation {
  /** Takes the future of the whole call, before anything happens. Cancelling it stops the call. */
  void follow(CompletableFuture<@Nullable Object> outcome);

  /**
   * Begins an attempt, which cancelling its future stops.
   *
   * @param deadline when the guard will stop it
   */
  CompletableFuture<?> attempt(long deadline) throws Throwable;

  /**
   * Follows {@link #attempt}, outside the call's frame. From here on, a healthy answer completes
   * the whole call before {@code complete} returns, unless it is hedged. So a stream that starts
   * here has nothing to buffer.
   */
  default void listening(Object attempt) {}
}

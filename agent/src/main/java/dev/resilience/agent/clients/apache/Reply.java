package dev.resilience.agent.clients.apache;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * How an async attempt ended: with what the caller's consumer makes, or with a body held back.
 *
 * @param <H> the version's HttpResponse
 */
public final class Reply<H> {
  public final H head;

  /** This is complete unless the response is a stream of events, whose attempt ends at its head. */
  public final CompletableFuture<?> made;

  public final byte @Nullable [] held;

  public Reply(H head, CompletableFuture<?> made, byte @Nullable [] held) {
    this.head = head;
    this.made = made;
    this.held = held;
  }
}

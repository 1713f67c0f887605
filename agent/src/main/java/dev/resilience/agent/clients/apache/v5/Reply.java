package dev.resilience.agent.clients.apache.v5;

import java.util.concurrent.CompletableFuture;
import org.apache.hc.core5.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/** How an async attempt ended: with what the caller's consumer makes, or with a body held back. */
final class Reply {
  final HttpResponse head;

  /** This is complete unless the response is a stream of events, whose attempt ends at its head. */
  final CompletableFuture<?> made;

  final byte @Nullable [] held;

  Reply(HttpResponse head, CompletableFuture<?> made, byte @Nullable [] held) {
    this.head = head;
    this.made = made;
    this.held = held;
  }
}

package dev.resilience.agent.clients.apache.v5;

import java.util.concurrent.CompletableFuture;
import org.apache.hc.core5.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/** How an async attempt ended: with what the caller's consumer made, or with a body held back. */
final class Reply {
  final HttpResponse head;
  final @Nullable Object value;
  final byte @Nullable [] held;

  /** For a stream of events, whose attempt ends at its head: what the consumer makes in the end. */
  final @Nullable CompletableFuture<?> rest;

  Reply(HttpResponse head, @Nullable Object value, byte @Nullable [] held) {
    this.head = head;
    this.value = value;
    this.held = held;
    rest = null;
  }

  Reply(HttpResponse head, CompletableFuture<?> rest) {
    this.head = head;
    this.rest = rest;
    value = null;
    held = null;
  }
}

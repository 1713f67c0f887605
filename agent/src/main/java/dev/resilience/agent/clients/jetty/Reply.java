package dev.resilience.agent.clients.jetty;

import org.jspecify.annotations.Nullable;

/**
 * A response that is held in memory, or that the client has passed on to the application's
 * listeners.
 */
final class Reply {
  /** This is the client's {@code HttpResponse}. */
  final Object response;

  final byte @Nullable [] body;

  /** The attempt is null for a response that the agent has made. */
  final @Nullable Attempt attempt;

  Reply(Object response, byte @Nullable [] body, @Nullable Attempt attempt) {
    this.response = response;
    this.body = body;
    this.attempt = attempt;
  }
}

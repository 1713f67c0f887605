package dev.resilience.agent.protocols.http;

import dev.resilience.agent.weave.Adapter;
import org.jspecify.annotations.Nullable;

/**
 * Is woven into a blocking client's reads of a response body, so that a body which is read inside
 * the call restarts its timeout.
 */
public final class BodyReads implements Adapter {
  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object stream, @Nullable Object @Nullable [] arguments) {
    TypedRequest<?> request = TypedRequest.current(TypedRequest.class);
    if (request != null) {
      request.bodies.readsInAttempt();
    }
    return null;
  }
}

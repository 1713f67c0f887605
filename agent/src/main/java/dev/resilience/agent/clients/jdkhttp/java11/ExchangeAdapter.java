package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Tells an attempt which exchange of the client's carries it. */
public final class ExchangeAdapter implements Adapter {
  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object exchange, @Nullable Object @Nullable [] arguments) {
    Object handler = Fields.read(exchange, "responseHandler");
    if (exchange == null || !(handler instanceof Resends)) {
      return null;
    }
    ClientExchange known = new ClientExchange(exchange);
    ((Resends) handler).runsOn(known);
    return ClientExchange.STOPS_WHEN_CANCELLED
        ? null
        : new Returning(
            response -> {
              Future<?> unused =
                  ((CompletableFuture<?>) response)
                      .whenComplete((whole, failure) -> known.answered());
              return response;
            });
  }
}

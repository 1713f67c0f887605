package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.reactor.typed.Contexts;
import dev.resilience.agent.clients.reactor.typed.GuardedMono;
import dev.resilience.agent.clients.reactor.typed.MonoSubscription;
import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.EnclosingAttempt;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Authority;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ExchangeFunction;

/** Wraps the Mono of an exchange, so that each subscription to it is a call. */
public final class Adapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(Arrays.asList(ExchangeFunction.class.getName()), "exchange");

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    Internals internals = new Internals(site.type());
    return Hooks.on(
        (function, arguments) ->
            guard(site, internals, (ExchangeFunction) function, (ClientRequest) arguments[0]));
  }

  private static @Nullable ResilienceCall guard(
      Site site, Internals internals, ExchangeFunction function, @Nullable ClientRequest request) {
    if (request == null
        || request.url().getScheme() == null
        || !Authority.of(request.url()).isValid()
        || internals.connector(function).isAnotherClients()) {
      return null;
    }
    Predicate<MonoSubscription> start =
        subscription -> {
          WebRequest.Call call =
              new WebRequest(site, internals, function, request, subscription).new Call();
          EnclosingAttempt outer = Contexts.enclosing(subscription.currentContext());
          return Calls.get()
              .start(call.route(NAMES), call, function, new Object[] {request}, outer);
        };
    return new Returning(source -> new GuardedMono((Publisher<?>) source, start));
  }
}

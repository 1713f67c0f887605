package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.reactor.typed.Contexts;
import dev.resilience.agent.clients.reactor.typed.GuardedMono;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.Collections;
import org.reactivestreams.Publisher;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ExchangeFunction;

/** Wraps the Mono of an exchange, so that each subscription to it is a call. */
public final class Adapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(Collections.singletonList(ExchangeFunction.class.getName()), "exchange");

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    Internals internals = new Internals(site.type());
    return (function, arguments) -> {
      ClientRequest request = arguments == null ? null : (ClientRequest) arguments[0];
      if (function == null
          || request == null
          || request.url().getScheme() == null
          || request.url().getHost() == null
          || internals.connector(function).isAnotherClients()) {
        return null;
      }
      return new Returning(
          source ->
              new GuardedMono(
                  (Publisher<?>) source,
                  subscription -> {
                    WebRequest call =
                        new WebRequest(
                            site, internals, (ExchangeFunction) function, request, subscription);
                    return Calls.get()
                        .start(
                            call.route(NAMES),
                            call,
                            function,
                            new Object[] {request},
                            Contexts.enclosing(subscription.currentContext()));
                  }));
    };
  }
}

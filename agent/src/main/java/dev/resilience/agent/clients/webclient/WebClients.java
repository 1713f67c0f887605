package dev.resilience.agent.clients.webclient;

import dev.resilience.agent.clients.HttpLibrary;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.clients.results.PublisherType;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;

/** Selects the exchange function, which lies below the application's filters. */
public final class WebClients extends HttpLibrary {
  private static final String PACKAGE = "org.springframework.web.reactive.function.client.";

  @Override
  protected Pointcut pointcut() {
    return new NamedMethods("WebClient")
        .add(
            PACKAGE + "ExchangeFunctions$DefaultExchangeFunction",
            new TypedAdapters(
                "WebClient",
                PACKAGE + "WebClient",
                "dev.resilience.agent.clients.webclient.typed.Adapters",
                PublisherType.REACTOR_CODE),
            "exchange");
  }
}

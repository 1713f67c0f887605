package dev.resilience.agent.clients.reactor;

import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;

/** Knows the methods whose calls are subscriptions to what they return. */
public final class Publishers {
  public static final String TYPED = "dev.resilience.agent.clients.reactor.typed.";

  private Publishers() {}

  public static Adapter adapter(Site site) throws ReflectiveOperationException {
    return new TypedAdapters("Reactor", "reactor.core.publisher.Mono", TYPED + "Adapters")
        .create(site);
  }
}

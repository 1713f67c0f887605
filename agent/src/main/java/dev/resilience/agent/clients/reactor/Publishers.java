package dev.resilience.agent.clients.reactor;

import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.weave.Adapter;

/** Knows the methods whose calls are subscriptions to what they return. */
public final class Publishers {
  public static final String TYPED = "dev.resilience.agent.clients.reactor.typed.";

  /** The package of typed code that RxJava 2 and 3 share with Reactor. */
  public static final String REACTIVE_STREAMS =
      "dev.resilience.agent.clients.results.reactivestreams.";

  private Publishers() {}

  public static Adapter.Factory adapters() {
    return new TypedAdapters(
        "Reactor", "reactor.core.publisher.Mono", TYPED + "Adapters", REACTIVE_STREAMS);
  }
}

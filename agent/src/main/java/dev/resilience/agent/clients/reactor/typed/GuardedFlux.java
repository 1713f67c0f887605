package dev.resilience.agent.clients.reactor.typed;

import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/** A Flux each of whose subscriptions is a call. */
final class GuardedFlux extends Flux<Object> {
  private final Invocation invocation;

  GuardedFlux(Invocation invocation) {
    this.invocation = invocation;
  }

  @Override
  public void subscribe(CoreSubscriber<? super Object> subscriber) {
    if (!invocation.start(
        subscriber.currentContext(), method -> new FluxCall(method, invocation, subscriber))) {
      invocation.source.subscribe(subscriber);
    }
  }
}

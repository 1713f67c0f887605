package dev.resilience.agent.clients.reactor.typed;

import java.util.function.Predicate;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/** A Flux each of whose subscriptions is a call. */
final class GuardedFlux extends Flux<Object> {
  private final Publisher<?> source;
  private final Predicate<CoreSubscriber<? super Object>> start;

  /** {@code start} begins the call, or returns false to leave the subscriber to the source. */
  GuardedFlux(Publisher<?> source, Predicate<CoreSubscriber<? super Object>> start) {
    this.source = source;
    this.start = start;
  }

  @Override
  public void subscribe(CoreSubscriber<? super Object> subscriber) {
    if (Exempt.includes(subscriber)) {
      Exempt.subscribe(source, subscriber);
    } else if (!start.test(subscriber)) {
      source.subscribe(subscriber);
    }
  }
}

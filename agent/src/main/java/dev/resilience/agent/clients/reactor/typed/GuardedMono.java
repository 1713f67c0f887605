package dev.resilience.agent.clients.reactor.typed;

import java.util.function.Predicate;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;

/** A Mono each of whose subscriptions is a call. */
public final class GuardedMono extends Mono<Object> {
  private final Publisher<?> source;
  private final Predicate<MonoSubscription> start;

  /** {@code start} begins the call, or returns false to leave the subscriber to the source. */
  public GuardedMono(Publisher<?> source, Predicate<MonoSubscription> start) {
    this.source = source;
    this.start = start;
  }

  @Override
  public void subscribe(CoreSubscriber<? super Object> subscriber) {
    if (Exempt.includes(subscriber)) {
      Exempt.subscribe(source, subscriber);
    } else if (!start.test(new MonoSubscription(subscriber))) {
      source.subscribe(subscriber);
    }
  }
}

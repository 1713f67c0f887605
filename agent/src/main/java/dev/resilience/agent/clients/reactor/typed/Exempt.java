package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.spi.CallStack;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/**
 * Publishers that are part of giving something back. No rule rejects or counts what a subscription
 * to one begins: neither calls on the subscribing thread, nor the publishers inside it on any
 * thread.
 */
final class Exempt {
  /** This key of a context is no class, since each client's loader has its own copy of this one. */
  private static final String KEY = "dev.resilience.exempt";

  private Exempt() {}

  static boolean includes(CoreSubscriber<?> subscriber) {
    return subscriber.currentContext().hasKey(KEY);
  }

  /** The exemption ends at the first signal, so that the subscriber's own calls are guarded. */
  static void subscribe(Publisher<?> source, Subscriber<? super Object> subscriber) {
    ResilienceCall exemption = CallStack.current().beginExemption();
    try {
      Flux.<Object>from(source)
          .hide()
          .doOnEach(signal -> exemption.left = true)
          .contextWrite(context -> context.put(KEY, true))
          .subscribe(subscriber);
    } finally {
      exemption.left = true;
    }
  }
}

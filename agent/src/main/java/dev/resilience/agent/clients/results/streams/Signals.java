package dev.resilience.agent.clients.results.streams;

import org.jspecify.annotations.Nullable;

/**
 * A subscriber, whatever its library. It follows the rules of Reactive Streams, but allows null.
 */
public interface Signals {
  /** A subscription, whatever its library. */
  interface Demand {
    void request(long more);

    void cancel();
  }

  void onSubscribe(Demand demand);

  void onNext(@Nullable Object element);

  void onError(Throwable failure);

  void onComplete();
}

package dev.resilience.agent.clients.rxjava;

import dev.resilience.agent.clients.results.streams.Signals;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Passes signals on to a subscriber. As a future it ends just before the first of them. */
final class FirstSignal extends CompletableFuture<@Nullable Void> implements Signals {
  private final Signals subscriber;

  FirstSignal(Signals subscriber) {
    this.subscriber = subscriber;
  }

  @Override
  public void onSubscribe(Signals.Demand demand) {
    subscriber.onSubscribe(demand);
  }

  @Override
  public void onNext(@Nullable Object element) {
    complete(null);
    subscriber.onNext(element);
  }

  @Override
  public void onError(Throwable failure) {
    complete(null);
    subscriber.onError(failure);
  }

  @Override
  public void onComplete() {
    complete(null);
    subscriber.onComplete();
  }
}

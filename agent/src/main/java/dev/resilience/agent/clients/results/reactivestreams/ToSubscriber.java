package dev.resilience.agent.clients.results.reactivestreams;

import dev.resilience.agent.clients.results.streams.Signals;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/** Passes the agent's signals on to the application's subscriber. */
public final class ToSubscriber implements Signals {
  private final Subscriber<? super Object> subscriber;

  public ToSubscriber(Subscriber<? super Object> subscriber) {
    this.subscriber = subscriber;
  }

  @Override
  public void onSubscribe(Signals.Demand demand) {
    subscriber.onSubscribe(
        new Subscription() {
          @Override
          public void request(long more) {
            demand.request(more);
          }

          @Override
          public void cancel() {
            demand.cancel();
          }
        });
  }

  /** Reactive Streams has no null element, so a fallback's null is left out. */
  @Override
  public void onNext(@Nullable Object element) {
    if (element != null) {
      subscriber.onNext(element);
    }
  }

  @Override
  public void onError(Throwable failure) {
    subscriber.onError(failure);
  }

  @Override
  public void onComplete() {
    subscriber.onComplete();
  }
}

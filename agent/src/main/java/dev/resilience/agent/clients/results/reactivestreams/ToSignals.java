package dev.resilience.agent.clients.results.reactivestreams;

import dev.resilience.agent.clients.results.streams.Signals;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/** A subscriber that passes everything on to one of the agent's. */
public class ToSignals implements Subscriber<Object> {
  private final Signals signals;

  public ToSignals(Signals signals) {
    this.signals = signals;
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    signals.onSubscribe(
        new Signals.Demand() {
          @Override
          public void request(long more) {
            subscription.request(more);
          }

          @Override
          public void cancel() {
            subscription.cancel();
          }
        });
  }

  @Override
  public void onNext(Object element) {
    signals.onNext(element);
  }

  @Override
  public void onError(Throwable failure) {
    signals.onError(failure);
  }

  @Override
  public void onComplete() {
    signals.onComplete();
  }
}

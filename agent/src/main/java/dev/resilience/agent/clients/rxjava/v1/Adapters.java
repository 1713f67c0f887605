package dev.resilience.agent.clients.rxjava.v1;

import dev.resilience.agent.clients.results.streams.Signals;
import dev.resilience.agent.clients.rxjava.RxAdapter;
import dev.resilience.agent.clients.rxjava.SubscriptionContext;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rx.Completable;
import rx.Observable;
import rx.Single;
import rx.Subscriber;
import rx.functions.Action0;
import rx.subscriptions.Subscriptions;

/** Converts the types of RxJava 1: each publisher to an Observable, and an action to a task. */
public final class Adapters implements Adapter.Factory {
  @Override
  public Adapter create(Site site) {
    if (site.className.equals("rx.plugins.RxJavaHooks")) {
      return (none, arguments) ->
          SubscriptionContext.handOn(
              action -> ((Action0) action)::call, task -> (Action0) task::run);
    }
    return new Conversions(site);
  }

  private static final class Conversions extends RxAdapter {
    private final String declared;

    Conversions(Site site) {
      super(site);
      declared = site.method.returnType();
    }

    @Override
    @SuppressWarnings("deprecation") // Its replacement came with version 1.2.7.
    protected Object create(Consumer<Signals> onSubscription) {
      Observable.OnSubscribe<Object> each = child -> onSubscription.accept(new ToChild(child));
      Observable<Object> observable = Observable.create(each);
      if (declared.equals("rx.Single")) {
        return observable.toSingle();
      }
      return declared.equals("rx.Completable") ? observable.toCompletable() : observable;
    }

    @Override
    protected void subscribeTo(Object source, Signals subscriber) {
      FromSource parent = new FromSource(subscriber);
      subscriber.onSubscribe(parent.demand);
      Observable<?> observable =
          source instanceof Single
              ? ((Single<?>) source).toObservable()
              : source instanceof Completable
                  ? ((Completable) source).toObservable()
                  : (Observable<?>) source;
      observable.subscribe(parent);
    }

    @Override
    public boolean isSource(Object answer) {
      return answer instanceof Observable
          || answer instanceof Single
          || answer instanceof Completable;
    }

    @Override
    public Object sourceOf(List<?> elements) {
      return Observable.from(elements);
    }
  }

  private static final class FromSource extends Subscriber<Object> {
    private final Signals signals;

    final Signals.Demand demand =
        new Signals.Demand() {
          @Override
          public void request(long more) {
            FromSource.this.request(more);
          }

          @Override
          public void cancel() {
            unsubscribe();
          }
        };

    FromSource(Signals signals) {
      this.signals = signals;
      request(0); // A subscriber that has asked for nothing is given everything.
    }

    @Override
    public void onNext(@Nullable Object element) {
      signals.onNext(element);
    }

    @Override
    public void onError(Throwable failure) {
      signals.onError(failure);
    }

    @Override
    public void onCompleted() {
      signals.onComplete();
    }
  }

  private static final class ToChild implements Signals {
    private final Subscriber<? super Object> child;

    ToChild(Subscriber<? super Object> child) {
      this.child = child;
    }

    @Override
    public void onSubscribe(Signals.Demand demand) {
      child.add(Subscriptions.create(demand::cancel));
      child.setProducer(demand::request);
    }

    @Override
    public void onNext(@Nullable Object element) {
      child.onNext(element);
    }

    @Override
    public void onError(Throwable failure) {
      child.onError(failure);
    }

    @Override
    public void onComplete() {
      child.onCompleted();
    }
  }
}

package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.spi.OpenStream;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** One subscription to a Flux. As a future it ends at the first signal. */
final class FluxAttempt extends CompletableFuture<@Nullable Object>
    implements CoreSubscriber<Object> {
  private final OpenStream stream = new OpenStream();
  private final FluxSubscription downstream;
  private final Context context;
  private volatile @Nullable Subscription upstream;
  private volatile boolean stopped;

  FluxAttempt(FluxSubscription downstream, Context context) {
    this.downstream = downstream;
    this.context = context;
  }

  @Override
  public Context currentContext() {
    return context;
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    upstream = subscription;
    downstream.switchTo(subscription, () -> stopped);
  }

  @Override
  public void onNext(Object element) {
    if (downstream.follows(stream) || (complete(stream) && downstream.follows(stream))) {
      downstream.onNext(element);
    } else {
      Operators.onDiscard(element, context);
    }
  }

  @Override
  public void onError(Throwable failure) {
    if (!completeExceptionally(failure) && downstream.follows(stream)) {
      downstream.onError(failure);
    }
  }

  @Override
  public void onComplete() {
    if (!complete(null) && downstream.follows(stream)) {
      downstream.onComplete();
    }
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    boolean cancelled = super.cancel(mayInterrupt);
    stopped = true;
    Subscription subscription = upstream;
    if (subscription != null) {
      subscription.cancel();
    }
    return cancelled;
  }
}

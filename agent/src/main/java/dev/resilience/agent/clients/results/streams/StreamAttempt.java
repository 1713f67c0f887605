package dev.resilience.agent.clients.results.streams;

import dev.resilience.agent.spi.EnclosingAttempt;
import dev.resilience.agent.spi.OpenStream;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One subscription to a stream. As a future it ends at the first signal. */
final class StreamAttempt extends CompletableFuture<@Nullable Object> implements Signals {
  private final OpenStream stream = new OpenStream();
  private final StreamSubscription downstream;
  private final Sources library;
  final EnclosingAttempt inside;
  private volatile Signals.@Nullable Demand upstream;
  private volatile boolean stopped;

  StreamAttempt(StreamSubscription downstream, Sources library, EnclosingAttempt inside) {
    this.downstream = downstream;
    this.library = library;
    this.inside = inside;
  }

  @Override
  public void onSubscribe(Signals.Demand subscription) {
    upstream = subscription;
    downstream.switchTo(subscription, () -> stopped);
  }

  @Override
  public void onNext(@Nullable Object element) {
    if (downstream.follows(stream) || (complete(stream) && downstream.follows(stream))) {
      downstream.onNext(element);
    } else if (element != null) {
      library.discard(element);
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
    Signals.Demand subscription = upstream;
    if (subscription != null) {
      subscription.cancel();
    }
    return cancelled;
  }
}

package dev.resilience.agent.clients.reactor.typed;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** One subscription to a Mono, as a future. An empty Mono gives null. */
final class MonoAttempt extends CompletableFuture<@Nullable Object>
    implements CoreSubscriber<Object> {
  private final Operators.DeferredSubscription upstream = new Operators.DeferredSubscription();
  private final Context context;
  private final Consumer<Object> release;

  MonoAttempt(Context context, Consumer<Object> release) {
    this.context = context;
    this.release = release;
  }

  @Override
  public Context currentContext() {
    return context;
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    if (upstream.set(subscription)) {
      subscription.request(Long.MAX_VALUE);
    }
  }

  @Override
  public void onNext(Object value) {
    if (!complete(value)) {
      release.accept(value);
    }
  }

  @Override
  public void onError(Throwable failure) {
    completeExceptionally(failure);
  }

  @Override
  public void onComplete() {
    complete(null);
  }

  /** The future goes first, since a source may answer being cancelled with an error. */
  @Override
  public boolean cancel(boolean mayInterrupt) {
    boolean cancelled = super.cancel(mayInterrupt);
    if (cancelled) {
      upstream.cancel();
    }
    return cancelled;
  }

  /** Reaches the source even if it has answered, which makes WebClient release an unread body. */
  void abandon() {
    cancel(true);
    upstream.cancel();
  }
}

package dev.resilience.agent.clients.reactor.typed;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Gives a call's outcome to its subscriber, on demand, and passes a cancellation back. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class MonoSubscription extends Operators.MonoSubscriber<Object, Object> {
  private volatile @Nullable CompletableFuture<?> outcome;
  private volatile @Nullable MonoAttempt latest;
  private volatile Consumer<Object> release = value -> {};

  MonoSubscription(CoreSubscriber<? super Object> subscriber) {
    super(subscriber);
  }

  /** {@code release} takes a value that the subscriber no longer wants. */
  public void follow(CompletableFuture<@Nullable Object> call, Consumer<Object> release) {
    this.release = release;
    outcome = call;
    actual.onSubscribe(this);
    call.whenComplete(
        (value, failure) -> {
          if (value != null) {
            complete(value);
          } else if (isCancelled()) {
            return;
          } else if (failure != null) {
            actual.onError(failure);
          } else {
            actual.onComplete();
          }
        });
  }

  /** Subscribes to a source, for an attempt or a fallback. */
  public CompletableFuture<@Nullable Object> subscribeTo(Publisher<?> source, Context context) {
    MonoAttempt attempt = new MonoAttempt(context, release);
    latest = attempt;
    source.subscribe(attempt);
    return attempt;
  }

  @Override
  public void cancel() {
    super.cancel();
    Objects.requireNonNull(outcome).cancel(true);
    // As without the agent, the cancel reaches a source that has answered or is still subscribing.
    MonoAttempt attempt = latest;
    if (attempt != null) {
      attempt.abandon();
    }
  }

  @Override
  protected void discard(@Nullable Object value) {
    if (value != null) {
      release.accept(value);
    }
  }
}

package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.OpenStream;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/**
 * A subscription to a method's Flux. The guard's attempt ends at the first element, so nothing
 * replays or replaces a stream that has emitted.
 */
final class FluxCall extends PublisherCall {
  private final FluxSubscription subscription;

  FluxCall(MethodOperation method, Publisher<?> source, CoreSubscriber<? super Object> subscriber) {
    super(method, source, subscriber.currentContext());
    subscription = new FluxSubscription(subscriber);
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> outcome) {
    subscription.follow(outcome);
  }

  @Override
  public CompletableFuture<?> attempt(long deadline) {
    return new FluxAttempt(subscription, Contexts.inside(context));
  }

  @Override
  public void listening(Object attempt) {
    if (!((FluxAttempt) attempt).isDone()) {
      source.subscribe((FluxAttempt) attempt);
    }
  }

  @Override
  boolean isCancelled() {
    return subscription.cancelled;
  }

  @Override
  public boolean runsSideBySide() {
    return false;
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    return result != null ? Verdict.HEALTHY : super.judge(rule, null, thrown);
  }

  @Override
  CompletableFuture<?> answerWith(@Nullable Object answer, FallbackSettings fallback) {
    if (answer instanceof Publisher) {
      return FallbackStream.subscribe((Publisher<?>) answer, Contexts.inside(context));
    }
    if (answer == null) {
      return CompletableFuture.completedFuture(null);
    }
    return CompletableFuture.completedFuture(
        fallback instanceof FallbackSettings.LastGood
            ? Flux.fromIterable((List<?>) answer)
            : Flux.just(answer));
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    if (call.verdict() == Verdict.HEALTHY
        && call.thrown() == null
        && LastGood.settingsOf(call.rule()) != null) {
      subscription.copyTo(new StreamCopy(elements -> keep(call, elements)));
    }
    return null;
  }

  private void keep(CallView call, @Nullable List<Object> elements) {
    if (elements == null) {
      keepNoAnswer(
          call,
          "with over "
              + StreamCopy.MOST
              + " elements, or with any that is too large or can be used only once");
    } else {
      keepAnswer(call, elements);
    }
  }

  @Override
  public void discard(Object result) {
    if (result instanceof OpenStream) {
      ((OpenStream) result).end(null);
    } else if (result instanceof FallbackStream) {
      ((FallbackStream) result).drop();
    }
  }
}

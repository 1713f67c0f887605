package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.clients.results.streams.PublisherCall;
import dev.resilience.rules.FallbackSettings;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/** A subscription to a method's Mono. */
final class MonoCall extends PublisherCall {
  private final MonoSubscription subscription;

  MonoCall(MethodOperation method, Publisher<?> source, MonoSubscription subscription) {
    super(method, source, new ReactorSources(subscription.currentContext()));
    this.subscription = subscription;
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> outcome) {
    subscription.follow(outcome, this::discard);
  }

  @Override
  public CompletableFuture<?> attempt(long deadline) {
    return subscription.subscribeTo(
        (Publisher<?>) source, Contexts.inside(subscription.currentContext()));
  }

  @Override
  protected boolean isCancelled() {
    return subscription.isCancelled();
  }

  @Override
  public boolean runsSideBySide() {
    return true;
  }

  @Override
  protected CompletableFuture<?> answerWith(@Nullable Object answer, FallbackSettings fallback) {
    return answer instanceof Publisher
        ? subscription.subscribeTo(
            Mono.from((Publisher<?>) answer), Contexts.inside(subscription.currentContext()))
        : CompletableFuture.completedFuture(answer);
  }
}

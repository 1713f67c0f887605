package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.rules.FallbackSettings;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/** A subscription to a method's Mono. */
final class MonoCall extends PublisherCall {
  private final MonoSubscription subscription;

  MonoCall(MethodOperation method, Invocation invocation, MonoSubscription subscription) {
    super(method, invocation, subscription.currentContext());
    this.subscription = subscription;
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> outcome) {
    subscription.follow(outcome, this::discard);
  }

  @Override
  public CompletableFuture<?> attempt(long deadline) {
    return subscription.subscribeTo(invocation.source, Contexts.inside(context));
  }

  @Override
  public boolean runsSideBySide() {
    return true;
  }

  @Override
  CompletableFuture<?> answerWith(@Nullable Object answer, FallbackSettings fallback) {
    return answer instanceof Publisher
        ? subscription.subscribeTo(Mono.from((Publisher<?>) answer), Contexts.inside(context))
        : CompletableFuture.completedFuture(answer);
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    if (!call.rule().fallback.isEmpty() && isUsedUp(call.result())) {
      keepNoAnswer(call, "that can be used only once");
      return null;
    }
    return super.deliver(call);
  }
}

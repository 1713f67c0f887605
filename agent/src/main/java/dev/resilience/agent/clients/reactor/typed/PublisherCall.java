package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.clients.reactor.SharedFutures;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** One subscription to what a method returned. An attempt subscribes to that same publisher. */
abstract class PublisherCall extends MethodOperation implements StartsAttempts {
  final Publisher<?> source;
  final Context context;

  private volatile boolean cancelsRunningFuture;

  PublisherCall(MethodOperation method, Publisher<?> source, Context context) {
    super(method);
    this.source = source;
    this.context = context;
  }

  /** Whether the subscriber itself has cancelled. */
  abstract boolean isCancelled();

  @Override
  public final @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    cancelsRunningFuture = call.rule().cancelRunningFuture;
    return null;
  }

  @Override
  public final void cancel(Object attempt, boolean mayInterrupt) {
    if (isCancelled() || cancelsRunningFuture) {
      super.cancel(attempt, mayInterrupt);
    } else {
      SharedFutures.spareDuring(() -> super.cancel(attempt, mayInterrupt));
    }
  }

  @Override
  public final @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback)
      throws Throwable {
    CompletableFuture<?> answer = super.fallBack(call, fallback);
    return answer == null ? null : answerWith(answer.join(), fallback);
  }

  /** Follows what a fallback gave, which may be a publisher. */
  abstract CompletableFuture<?> answerWith(@Nullable Object answer, FallbackSettings fallback);

  /** A subscription belongs to one caller, so a timeout always cancels it. */
  @Override
  public final boolean timeoutCancels(Rule rule) {
    return true;
  }

  /** Reactor's own hook decides what becomes of an element that is dropped. */
  @Override
  public final boolean isShared(@Nullable Object receiver, Object result, @Nullable Object future) {
    return false;
  }

  @Override
  public void discard(Object result) {
    Operators.onDiscard(result, context);
  }
}

package dev.resilience.agent.clients.results.streams;

import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.clients.results.SharedFutures;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One subscription to what a method returned. An attempt subscribes to that same publisher. */
public abstract class PublisherCall extends MethodOperation implements StartsAttempts {
  protected final Object source;
  protected final Sources library;

  private volatile boolean cancelsRunningFuture;

  /** What may keep a value for other subscribers. It is null where no rule enforces. */
  private volatile @Nullable Object keepers;

  protected PublisherCall(MethodOperation method, Object source, Sources library) {
    super(method);
    this.source = source;
    this.library = library;
  }

  /** Whether the subscriber itself has cancelled. */
  protected abstract boolean isCancelled();

  @Override
  public final @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    cancelsRunningFuture = call.rule().cancelRunningFuture;
    keepers = new @Nullable Object[] {source, call.receiver(), call.arguments()};
    return null;
  }

  @Override
  public final void cancel(Object attempt, boolean mayInterrupt) {
    Runnable cancellation = () -> super.cancel(attempt, mayInterrupt);
    if (isCancelled()) {
      cancellation.run();
    } else if (cancelsRunningFuture) {
      library.stop(attempt, cancellation);
    } else {
      library.stop(attempt, () -> SharedFutures.spareDuring(cancellation));
    }
  }

  @Override
  public final @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback)
      throws Throwable {
    CompletableFuture<?> answer = super.fallBack(call, fallback);
    return answer == null ? null : answerWith(answer.join(), fallback);
  }

  /** Follows what a fallback gave, which may be a publisher. */
  protected abstract CompletableFuture<?> answerWith(
      @Nullable Object answer, FallbackSettings fallback);

  /** A subscription belongs to one caller, so a timeout always cancels it. */
  @Override
  public final boolean timeoutCancels(Rule rule) {
    return true;
  }

  /** The library is told of every dropped value, so {@link #discard} asks this itself. */
  @Override
  public final boolean isShared(@Nullable Object receiver, Object result, @Nullable Object future) {
    return false;
  }

  /** A value that its own subscriber has cancelled is dropped as it is without the agent. */
  @Override
  public void discard(Object result) {
    Object roots = keepers;
    if (!library.discard(result)
        && roots != null
        && !isCancelled()
        && !super.isShared(roots, result, null)) {
      super.discard(result);
    }
  }
}

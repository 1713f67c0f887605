package dev.resilience.agent.clients.results.streams;

import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.clients.results.PublisherType;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.rules.FallbackSettings;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A subscription to a publisher of at most one value, whose subscriber has asked for that value
 * from the start.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class ValueCall extends PublisherCall implements Signals.Demand {
  private final Signals subscriber;
  private final PublisherType.Values values;
  private volatile @Nullable CompletableFuture<?> outcome;
  private volatile @Nullable Attempt latest;
  private volatile boolean cancelled;

  public ValueCall(
      MethodOperation method,
      Object source,
      Sources library,
      Signals subscriber,
      PublisherType.Values values) {
    super(method, source, library);
    this.subscriber = subscriber;
    this.values = values;
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> call) {
    outcome = call;
    subscriber.onSubscribe(this);
    call.whenComplete(this::settle);
  }

  private void settle(@Nullable Object value, @Nullable Throwable failure) {
    if (cancelled) {
      return;
    }
    if (failure != null) {
      subscriber.onError(failure);
      return;
    }
    if (value != null || values == PublisherType.Values.ONE) {
      subscriber.onNext(value);
    }
    subscriber.onComplete();
  }

  @Override
  public void request(long more) {}

  @Override
  public void cancel() {
    cancelled = true;
    Objects.requireNonNull(outcome).cancel(true);
    Attempt attempt = latest; // The guard cannot reach an attempt while its subscribe blocks.
    if (attempt != null) {
      attempt.cancel(true);
    }
  }

  @Override
  protected boolean isCancelled() {
    return cancelled;
  }

  @Override
  public boolean runsSideBySide() {
    return true;
  }

  @Override
  public CompletableFuture<?> attempt(long deadline) {
    return subscribeTo(source);
  }

  @Override
  protected CompletableFuture<?> answerWith(@Nullable Object answer, FallbackSettings fallback) {
    return answer != null && library.isSource(answer)
        ? subscribeTo(answer)
        : CompletableFuture.completedFuture(answer);
  }

  private Attempt subscribeTo(Object publisher) {
    Attempt attempt = new Attempt();
    latest = attempt;
    library.subscribe(publisher, attempt, CallStack.current().attempt());
    return attempt;
  }

  /** One subscription, as a future. An empty publisher gives null. */
  private static final class Attempt extends CompletableFuture<@Nullable Object>
      implements Signals {
    private volatile Signals.@Nullable Demand source;

    @Override
    public void onSubscribe(Signals.Demand demand) {
      source = demand;
      if (isCancelled()) {
        demand.cancel();
      } else {
        demand.request(Long.MAX_VALUE);
      }
    }

    @Override
    public void onNext(@Nullable Object value) {
      complete(value);
    }

    @Override
    public void onError(Throwable failure) {
      completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
      complete(null);
    }

    @Override
    public boolean cancel(boolean mayInterrupt) {
      if (isDone() || !super.cancel(mayInterrupt)) {
        return false;
      }
      Signals.Demand demand = source;
      if (demand != null) {
        demand.cancel();
      }
      return true;
    }
  }
}

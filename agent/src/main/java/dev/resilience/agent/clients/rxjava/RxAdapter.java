package dev.resilience.agent.clients.rxjava;

import dev.resilience.agent.clients.method.MethodAdapter;
import dev.resilience.agent.clients.results.PublisherType;
import dev.resilience.agent.clients.results.ResultTypes;
import dev.resilience.agent.clients.results.streams.GivingBackPublisher;
import dev.resilience.agent.clients.results.streams.Signals;
import dev.resilience.agent.clients.results.streams.Sources;
import dev.resilience.agent.clients.results.streams.StreamCall;
import dev.resilience.agent.clients.results.streams.ValueCall;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.EnclosingAttempt;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Wraps what a method returns, so that each subscription is a call. A subclass converts the types
 * of one version of RxJava.
 */
public abstract class RxAdapter implements Adapter, Sources {
  private final MethodAdapter method;
  private final PublisherType.Values values;

  protected RxAdapter(Site site) {
    method = new MethodAdapter(site);
    values = Objects.requireNonNull(ResultTypes.publisherOf(site.method)).values;
  }

  /** Makes a publisher of the method's declared type, which hands each subscriber to the action. */
  protected abstract Object create(Consumer<Signals> onSubscription);

  protected abstract void subscribeTo(Object source, Signals subscriber);

  @Override
  public final @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    if (arguments == null || !method.isSelected(receiver)) {
      return method.givesBack(receiver) ? givingBack() : null;
    }
    return CallStack.current().isExempt()
        ? null
        : method.assembling(
            source -> create(subscriber -> start(source, subscriber, receiver, arguments)));
  }

  private void start(
      Object source, Signals subscriber, @Nullable Object receiver, @Nullable Object[] arguments) {
    boolean isGuarded =
        method.start(
            receiver,
            arguments,
            SubscriptionContext.enclosingAttempt(),
            operation ->
                values == PublisherType.Values.MANY
                    ? new StreamCall(
                        operation, source, this, subscriber, method.mayStayQuiet(receiver))
                    : new ValueCall(operation, source, this, subscriber, values));
    if (!isGuarded) {
      subscribeTo(source, subscriber);
    }
  }

  /**
   * Nothing is rejected that such a method assembles, or that a subscription to its result calls.
   */
  private ResilienceCall givingBack() {
    return new GivingBackPublisher(
        source -> create(subscriber -> subscribeExempt(source, subscriber)));
  }

  private void subscribeExempt(Object source, Signals subscriber) {
    FirstSignal first = new FirstSignal(subscriber);
    SubscriptionContext.run(
        SubscriptionContext.givingBack(first), () -> subscribeTo(source, first));
  }

  @Override
  public final void subscribe(
      Object source, Signals subscriber, @Nullable EnclosingAttempt inside) {
    SubscriptionContext.run(
        inside == null ? null : SubscriptionContext.of(inside, (CompletableFuture<?>) subscriber),
        () -> subscribeTo(source, subscriber));
  }

  @Override
  public final void stop(Object attempt, Runnable cancellation) {
    LateErrors.stop(attempt, cancellation);
  }
}

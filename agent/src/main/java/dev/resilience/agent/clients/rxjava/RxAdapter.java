package dev.resilience.agent.clients.rxjava;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.method.MethodAdapter;
import dev.resilience.agent.clients.results.PublisherType;
import dev.resilience.agent.clients.results.ResultTypes;
import dev.resilience.agent.clients.results.streams.GivingBackPublisher;
import dev.resilience.agent.clients.results.streams.Signals;
import dev.resilience.agent.clients.results.streams.Sources;
import dev.resilience.agent.clients.results.streams.StreamCall;
import dev.resilience.agent.clients.results.streams.ValueCall;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.EnclosingAttempt;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Wraps what a method returns, so that each subscription is a call. A subclass converts the types
 * of one version of RxJava.
 */
public abstract class RxAdapter implements Adapter, Sources {
  /** RxJava has no context, so only the subscribing thread knows which attempt it is inside. */
  private static final ThreadLocal<@Nullable Subscribing> SUBSCRIBING = new ThreadLocal<>();

  private final MethodAdapter method;
  private final PublisherType.Values values;
  private final Environment environment;

  private static final class Subscribing {
    final Future<?> firstSignal;
    final EnclosingAttempt attempt;

    Subscribing(Future<?> firstSignal, EnclosingAttempt attempt) {
      this.firstSignal = firstSignal;
      this.attempt = attempt;
    }
  }

  protected RxAdapter(Site site) {
    method = new MethodAdapter(site);
    values = Objects.requireNonNull(ResultTypes.publisherOf(site.method)).values;
    environment = site.rulebook.environment;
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
        : new Returning(
            source -> create(subscriber -> start(source, subscriber, receiver, arguments)));
  }

  private void start(
      Object source, Signals subscriber, @Nullable Object receiver, @Nullable Object[] arguments) {
    // After the first signal the thread runs the subscriber's code, which is outside the attempt.
    Subscribing outer = SUBSCRIBING.get();
    boolean isGuarded =
        method.start(
            receiver,
            arguments,
            outer == null || outer.firstSignal.isDone() ? null : outer.attempt,
            operation ->
                values == PublisherType.Values.MANY
                    ? new StreamCall(operation, source, this, subscriber)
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
    ResilienceCall exemption = CallStack.current().beginExemption();
    try {
      subscribeTo(source, subscriber);
    } finally {
      exemption.left = true;
    }
  }

  @Override
  public final void subscribe(
      Object source, Signals subscriber, @Nullable EnclosingAttempt inside) {
    Subscribing before = SUBSCRIBING.get();
    SUBSCRIBING.set(inside == null ? null : new Subscribing((Future<?>) subscriber, inside));
    try {
      subscribeTo(source, subscriber);
    } finally {
      SUBSCRIBING.set(before);
    }
  }

  @Override
  public final void beforeStop() {
    LateErrors.expectOne(environment);
  }
}

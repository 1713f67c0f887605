package dev.resilience.agent.clients.rxjava;

import dev.resilience.agent.clients.results.PublisherType;
import dev.resilience.agent.clients.results.streams.PublisherAdapter;
import dev.resilience.agent.clients.results.streams.Signals;
import dev.resilience.agent.clients.results.streams.Sources;
import dev.resilience.agent.clients.results.streams.StreamCall;
import dev.resilience.agent.clients.results.streams.ValueCall;
import dev.resilience.agent.spi.EnclosingAttempt;
import dev.resilience.agent.weave.Site;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Guards the publishers of RxJava. A subclass converts the types of one version. */
public abstract class RxAdapter extends PublisherAdapter implements Sources {
  private final PublisherType.Values values;

  protected RxAdapter(Site site) {
    super(site);
    values = Objects.requireNonNull(PublisherType.of(site.method)).values;
  }

  /** Makes a publisher of the method's declared type, which hands each subscriber to the action. */
  protected abstract Object create(Consumer<Signals> onSubscription);

  protected abstract void subscribeTo(Object source, Signals subscriber);

  @Override
  protected final Object guarded(
      Object source, @Nullable Object receiver, @Nullable Object[] arguments) {
    return create(subscriber -> start(source, subscriber, receiver, arguments));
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
                    ? new StreamCall(operation, source, this, subscriber)
                    : new ValueCall(operation, source, this, subscriber, values));
    if (!isGuarded) {
      subscribeTo(source, subscriber);
    }
  }

  @Override
  protected final Object exempt(Object source) {
    return create(
        subscriber -> {
          FirstSignal first = new FirstSignal(subscriber);
          SubscriptionContext.run(
              new SubscriptionContext(first, null), () -> subscribeTo(source, first));
        });
  }

  @Override
  public final void subscribe(
      Object source, Signals subscriber, @Nullable EnclosingAttempt inside) {
    SubscriptionContext.run(
        inside == null ? null : new SubscriptionContext((CompletableFuture<?>) subscriber, inside),
        () -> subscribeTo(source, subscriber));
  }

  @Override
  public final void stop(Object attempt, Runnable cancellation) {
    LateErrors.stop(attempt, cancellation);
  }
}

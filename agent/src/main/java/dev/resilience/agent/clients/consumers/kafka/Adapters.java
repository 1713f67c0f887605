package dev.resilience.agent.clients.consumers.kafka;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.consumers.MessageInHand;
import dev.resilience.agent.clients.consumers.Replacing;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows a consumer's polls, its way through each batch, and what may cut a wait short. */
public final class Adapters implements Adapter.Factory {
  private final WeakIdentityMap<Object, PolledRecords> consumers = new WeakIdentityMap<>();

  @Override
  public InstanceAdapter create(Site site) {
    Environment environment = site.rulebook.environment;
    switch (site.name()) {
      case "poll":
        return (consumer, arguments) -> poll(environment, (Consumer<?, ?>) consumer, arguments[0]);
      case "iterator":
        return (records, arguments) -> iterate(records);
      case "beginTransaction":
        return (producer, arguments) -> beginTransaction(producer);
      case "commitTransaction":
      case "abortTransaction":
        return (producer, arguments) -> endTransaction();
      case "sendOffsetsToTransaction":
        return (producer, arguments) -> commit(PolledRecords.ofThread(), arguments);
      default:
        return (consumer, arguments) -> onConsumer(site, consumer, arguments);
    }
  }

  private @Nullable ResilienceCall poll(
      Environment environment, Consumer<?, ?> consumer, @Nullable Object timeout) {
    PolledRecords polled = consumers.get(consumer);
    if (polled == null) {
      polled = consumers.putIfAbsent(consumer, new PolledRecords(environment, consumer));
    }
    return timeout == null ? null : new Poll(consumer, polled, timeout);
  }

  private @Nullable ResilienceCall onConsumer(
      Site site, Object consumer, @Nullable Object[] arguments) {
    PolledRecords polled = consumers.get(consumer);
    if (polled == null) {
      return null;
    }
    switch (site.name()) {
      case "wakeup":
        polled.wakeUp();
        return null;
      case "pause":
        polled.pausedByApplication((Collection<?>) arguments[0]);
        return null;
      case "close":
        // The consumer may commit from a rebalance listener as it closes.
        polled.wakeUp();
        return OnExit.withResult(
            site.rulebook.environment,
            result -> {
              consumers.remove(consumer);
              if (MessageInHand.current() == polled) {
                PatientCaller.replace(null);
              }
            });
      default:
        return commit(polled, arguments);
    }
  }

  private static @Nullable ResilienceCall iterate(@Nullable Object records) {
    PolledRecords polled = PolledRecords.ofThread();
    Batch batch = polled == null ? null : polled.batch();
    return polled != null && batch != null && batch.isOf(records)
        ? new Returning(plain -> new WaitingIterator((Iterator<?>) plain, polled, batch))
        : null;
  }

  private static @Nullable ResilienceCall commit(
      @Nullable PolledRecords polled, @Nullable Object[] arguments) {
    if (polled == null || arguments.length == 0) {
      return null;
    }
    Object offsets = arguments[0];
    return offsets instanceof Map && polled.rewinds.anyApply()
        ? new Replacing(arguments, polled.rewinds.limit((Map<?, ?>) offsets))
        : null;
  }

  private static @Nullable ResilienceCall beginTransaction(@Nullable Object producer) {
    MessageInHand message = MessageInHand.current();
    Object millis =
        message == null
            ? null
            : Fields.follow(producer, "transactionManager", "transactionTimeoutMs");
    if (message != null && millis instanceof Integer) {
      message.transactionBegan(TimeUnit.MILLISECONDS.toNanos((Integer) millis));
    }
    return null;
  }

  private static @Nullable ResilienceCall endTransaction() {
    MessageInHand message = MessageInHand.current();
    if (message != null) {
      message.transactionEnded();
    }
    return null;
  }
}

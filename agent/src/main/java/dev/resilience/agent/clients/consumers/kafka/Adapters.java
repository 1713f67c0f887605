package dev.resilience.agent.clients.consumers.kafka;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.consumers.MessageInHand;
import dev.resilience.agent.clients.consumers.WithFirstArgument;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows a consumer's polls, its way through each batch, and what may cut a wait short. */
public final class Adapters implements Adapter.Factory {
  private final WeakIdentityMap<Object, PolledRecords> consumers = new WeakIdentityMap<>();

  @Override
  public InstanceAdapter create(Site site) {
    switch (site.name()) {
      case "poll":
        return (consumer, arguments) ->
            arguments[0] == null
                ? null
                : new Poll((Consumer<?, ?>) consumer, stateOf(site, consumer), arguments[0]);
      case "seek":
      case "seekToBeginning":
      case "seekToEnd":
        return (consumer, arguments) -> {
          stateOf(site, consumer).noteSeek();
          return null;
        };
      case "iterator":
        return (records, arguments) -> {
          PolledRecords polled = PolledRecords.ofThread();
          return polled == null ? null : polled.iterate(records);
        };
      case "beginTransaction":
      case "commitTransaction":
      case "abortTransaction":
        return (producer, arguments) -> onTransaction(site, producer);
      case "sendOffsetsToTransaction":
        return (producer, arguments) -> commit(PolledRecords.ofThread(), arguments);
      default:
        return (consumer, arguments) -> onConsumer(site, consumer, arguments);
    }
  }

  private PolledRecords stateOf(Site site, Object consumer) {
    PolledRecords known = consumers.get(consumer);
    return known != null
        ? known
        : consumers.putIfAbsent(
            consumer, new PolledRecords(site.rulebook.environment, (Consumer<?, ?>) consumer));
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

  private static @Nullable ResilienceCall commit(
      @Nullable PolledRecords polled, @Nullable Object[] arguments) {
    Object offsets = arguments.length == 0 ? null : arguments[0];
    return offsets instanceof Map && polled != null && polled.rewinds.anyApply()
        ? new WithFirstArgument(arguments, polled.rewinds.limit((Map<?, ?>) offsets))
        : null;
  }

  private static @Nullable ResilienceCall onTransaction(Site site, Object producer) {
    MessageInHand message = MessageInHand.current();
    if (message == null) {
      return null;
    }
    Object millis = Fields.follow(producer, "transactionManager", "transactionTimeoutMs");
    if (site.name().equals("beginTransaction") && millis instanceof Integer) {
      message.transactionBegan(TimeUnit.MILLISECONDS.toNanos((Integer) millis));
    } else {
      message.transactionEnded();
    }
    return null;
  }
}

package dev.resilience.agent.clients.amqp.typed;

import com.rabbitmq.client.ShutdownSignalException;
import dev.resilience.agent.protocols.messaging.Acknowledgements;
import dev.resilience.agent.protocols.messaging.BrokerAddress;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** What the agent knows of a channel that publishes. It does not refer to the channel. */
final class PublishingChannel {
  final BrokerNames.ConnectionState connection;
  final Acknowledgements confirms = new Acknowledgements();
  volatile boolean isTransactional;

  /** The exchange of the latest publish, whose rule bounds a wait for confirms. */
  volatile String exchange = BrokerAddress.NO_DESTINATION;

  private final ConcurrentNavigableMap<Long, Publish> unconfirmed = new ConcurrentSkipListMap<>();

  PublishingChannel(BrokerNames.ConnectionState connection) {
    this.connection = connection;
  }

  /** Threads that share a channel without a lock may read the same number, as they do in it. */
  void expect(long sequenceNumber, Publish publish) {
    Publish displaced = unconfirmed.put(sequenceNumber, publish);
    if (displaced != null) {
      displaced.acknowledged(new CancellationException());
    }
  }

  void forget(long sequenceNumber, Publish publish) {
    unconfirmed.remove(sequenceNumber, publish);
  }

  /** A broker that refuses a message, as for a full queue, has answered too. */
  void confirmed(long sequenceNumber, boolean withEarlierOnes, long now) {
    confirms.arrived(now);
    settle(
        unconfirmed.subMap(withEarlierOnes ? 0 : sequenceNumber, true, sequenceNumber, true), null);
  }

  void closed(ShutdownSignalException reason) {
    settle(unconfirmed, reason);
  }

  private static void settle(NavigableMap<Long, Publish> publishes, @Nullable Throwable failure) {
    for (Map.Entry<Long, Publish> first = publishes.pollFirstEntry();
        first != null;
        first = publishes.pollFirstEntry()) {
      first.getValue().acknowledged(failure);
    }
  }
}

package dev.resilience.agent.clients.kafka.typed;

import dev.resilience.agent.protocols.messaging.Acknowledgements;
import dev.resilience.agent.protocols.messaging.BrokerAddress;
import dev.resilience.rules.kind.Kinds;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;

/** What the agent knows of one producer. */
final class ProducerState {
  /** A producer that lacks a topic asks for it again at least once a second, by default. */
  private static final long RECENT_MILLIS = 3_000;

  final BrokerAddress cluster;
  final boolean isTransactional;
  final boolean asksForAcknowledgements;
  final long lingerNanos;
  final CallbackOrder callbacks = new CallbackOrder();
  final Acknowledgements acknowledgements = new Acknowledgements();

  /** The metadata has the application's listeners, which may refer to the producer. */
  private final WeakReference<Metadata> metadata;

  ProducerState(ProducerConfig config, Metadata metadata) {
    this.metadata = new WeakReference<>(metadata);
    cluster =
        BrokerAddress.listedIn(Kinds.KAFKA, String.join(",", config.getList("bootstrap.servers")));
    isTransactional = config.getString("transactional.id") != null;
    asksForAcknowledgements = !"0".equals(config.getString("acks"));
    lingerNanos = TimeUnit.MILLISECONDS.toNanos(config.getLong("linger.ms"));
  }

  /**
   * Says whether the cluster keeps answering that it has no such topic or partition. A send waits
   * for one to be created, and fails with the same exception as in an outage if none is.
   */
  boolean reportsAsUnknown(String topic, @Nullable Integer partition, long sinceMillis) {
    Metadata known = metadata.get();
    long recently = Math.max(sinceMillis, System.currentTimeMillis() - RECENT_MILLIS);
    if (known == null || known.lastSuccessfulUpdate() < recently) {
      return false;
    }
    Integer partitions = known.fetch().partitionCountForTopic(topic);
    return partitions == null || (partition != null && partition >= partitions);
  }
}

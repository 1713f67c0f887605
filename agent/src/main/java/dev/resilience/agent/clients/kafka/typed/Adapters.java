package dev.resilience.agent.clients.kafka.typed;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Makes the adapter of {@code KafkaProducer.send}. */
public final class Adapters implements Adapter.Factory {
  private final PrivateField<ProducerConfig> config;
  private final PrivateField<Metadata> metadata;
  private final WeakIdentityMap<Object, ProducerState> producers = new WeakIdentityMap<>();

  public Adapters() throws ReflectiveOperationException {
    config = new PrivateField<>(KafkaProducer.class, "producerConfig");
    metadata = new PrivateField<>(KafkaProducer.class, "metadata");
  }

  @Override
  public InstanceAdapter create(Site site) {
    return (producer, arguments) -> {
      ProducerRecord<?, ?> record = (ProducerRecord<?, ?>) arguments[0];
      if (record == null) {
        return null;
      }
      ProducerState state = stateOf(producer);
      Route route = state.cluster.route(site.rulebook.current(), record.topic());
      return route.isEmpty()
          ? null
          : new Send(site, route, state, record, (Callback) arguments[1])
              .enter(producer, arguments);
    };
  }

  private ProducerState stateOf(Object producer) {
    ProducerState known = producers.get(producer);
    return known != null
        ? known
        : producers.putIfAbsent(
            producer, new ProducerState(config.require(producer), metadata.require(producer)));
  }
}

package dev.resilience.agent.clients.kafka;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** Says where to weave for {@code kafka} rules. */
public final class Kafka implements Client {
  private static final String PRODUCER = "org.apache.kafka.clients.producer.KafkaProducer";

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.KAFKA).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    TypedAdapters adapters =
        new TypedAdapters(
            "Kafka's producer", PRODUCER, "dev.resilience.agent.clients.kafka.typed.Adapters");
    return Collections.singletonList(
        new NamedMethods("Kafka's sends")
            .add(
                PRODUCER,
                adapters,
                "send(Lorg/apache/kafka/clients/producer/ProducerRecord;"
                    + "Lorg/apache/kafka/clients/producer/Callback;)"));
  }
}

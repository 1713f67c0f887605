package dev.resilience.it.brokers;

import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import legacy.brokers.KafkaSender;

/** One Kafka node that is its own controller, in a JVM of its own. */
public final class Kafka extends JavaBroker {
  private static final String SETTINGS =
      """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
      advertised.listeners=PLAINTEXT://127.0.0.1:%1$d
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@127.0.0.1:%2$d
      log.dirs=data
      log.cleaner.enable=false
      broker.heartbeat.interval.ms=500
      broker.session.timeout.ms=3000
      offsets.topic.num.partitions=1
      offsets.topic.replication.factor=1
      transaction.state.log.num.partitions=1
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      group.initial.rebalance.delay.ms=0
      group.coordinator.rebalance.protocols=classic,consumer
      group.consumer.heartbeat.interval.ms=500
      group.consumer.min.heartbeat.interval.ms=500
      """;

  private final int controllerPort = Ports.free();

  public Kafka() {
    super(KafkaSender.class);
    restart();
  }

  @Override
  Jvm run(Launch launch) {
    return launch
        .libraries("org.apache.kafka:kafka_2.13:3.9.1")
        .file("server.properties", SETTINGS.formatted(port(), controllerPort))
        .file("data/meta.properties", "version=1\nnode.id=1\ncluster.id=Y29uc3VtZXJzLXRlc3RzMQ\n")
        .run("kafka.Kafka", "server.properties");
  }

  @Override
  public Launch withClient(Launch launch) {
    return launch.libraries("org.apache.kafka:kafka-clients:3.9.1");
  }
}

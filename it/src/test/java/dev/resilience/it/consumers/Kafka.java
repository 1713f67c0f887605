package dev.resilience.it.consumers;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Jvm;

/** One Kafka node that is its own controller, in a JVM of its own. */
final class Kafka implements AutoCloseable {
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

  final String address;
  private final Jvm node;

  Kafka() {
    int port = Ports.free();
    address = "127.0.0.1:" + port;
    node =
        App.plain()
            .libraries("org.apache.kafka:kafka_2.13:3.9.1")
            .file("server.properties", SETTINGS.formatted(port, Ports.free()))
            .file(
                "data/meta.properties", "version=1\nnode.id=1\ncluster.id=Y29uc3VtZXJzLXRlc3RzMQ\n")
            .run("kafka.Kafka", "server.properties");
    try {
      Ports.awaitListening("Kafka", port);
    } catch (RuntimeException notStarted) {
      close();
      throw new AssertionError("Kafka did not start" + node, notStarted);
    }
  }

  @Override
  public void close() {
    node.kill();
  }
}

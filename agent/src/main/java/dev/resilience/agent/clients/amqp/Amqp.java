package dev.resilience.agent.clients.amqp;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** Says where to weave for {@code amqp} rules. */
public final class Amqp implements Client {
  private static final String IMPL = "com.rabbitmq.client.impl.";

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.AMQP).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    TypedAdapters adapters =
        new TypedAdapters(
            "RabbitMQ's client",
            IMPL + "ChannelN",
            "dev.resilience.agent.clients.amqp.typed.Adapters");
    String create = "create(Lcom/rabbitmq/client/Address;Ljava/lang/String;)";
    return Collections.singletonList(
        new NamedMethods("RabbitMQ's publishing")
            .add("com.rabbitmq.client.DnsRecordIpAddressResolver", adapters, "getAddresses()")
            .add(IMPL + "SocketFrameHandlerFactory", adapters, create)
            .add(IMPL + "nio.SocketChannelFrameHandlerFactory", adapters, create)
            .add(IMPL + "NettyFrameHandlerFactory", adapters, create)
            .add(IMPL + "AMQConnection", adapters, "start()", "createChannel")
            .add(IMPL + "recovery.AutorecoveringConnection", adapters, "beginAutomaticRecovery()")
            .add(
                IMPL + "ChannelN",
                adapters,
                "open()",
                "basicPublish(Ljava/lang/String;Ljava/lang/String;ZZ"
                    + "Lcom/rabbitmq/client/AMQP$BasicProperties;[B)",
                "basicPublish(Ljava/lang/String;Ljava/lang/String;ZZ"
                    + "Lcom/rabbitmq/client/AMQP$BasicProperties;Ljava/nio/ByteBuffer;"
                    + "Lcom/rabbitmq/client/WriteListener;)",
                "handleAckNack",
                "finishProcessShutdownSignal()",
                "waitForConfirms",
                "waitForConfirmsOrDie",
                "txSelect()",
                "txCommit()",
                "txRollback()"));
  }
}

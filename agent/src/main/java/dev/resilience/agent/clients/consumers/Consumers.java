package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.Implementations;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.clients.consumers.jms.JmsAdapters;
import dev.resilience.agent.protocols.transactions.TransactionFollowing;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Selection;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.kind.Kinds;
import java.util.Arrays;
import java.util.List;

/** Selects the methods in which consumers are given messages, and those that stop them. */
public final class Consumers implements Client {
  private static final String PACKAGE = "dev.resilience.agent.clients.consumers.";
  private static final String KAFKA = "org.apache.kafka.clients.";
  private static final String RABBIT = "com.rabbitmq.client.impl.";
  private static final String SPRING_JMS = "org.springframework.jms.listener.";
  private static final String SPRING_RABBIT = "org.springframework.amqp.rabbit.listener.";

  /** A consumer may have to wait for any call that it makes. */
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return rules.all.size() > rules.of(Kinds.INBOUND).size();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Arrays.asList(
        new NoticingConsumers(namedMethods()), new NoticingConsumers(jmsMethods()));
  }

  /** Selects what another pointcut does, and takes a match to show that there are consumers. */
  private static final class NoticingConsumers implements Pointcut {
    private final Pointcut methods;

    NoticingConsumers(Pointcut methods) {
      this.methods = methods;
    }

    @Override
    public String key() {
      return methods.key();
    }

    @Override
    public boolean giveClues(ClassFilter classFilter) {
      return methods.giveClues(classFilter);
    }

    @Override
    public boolean mayMatch(ClassShape type) {
      return methods.mayMatch(type);
    }

    @Override
    public void select(ClassShape type, Selection selection) {
      TransactionFollowing.consumersHaveAppeared();
      methods.select(type, selection);
    }
  }

  private static Pointcut namedMethods() {
    Adapter.Factory kafka =
        new TypedAdapters(
            "Kafka's consumer", KAFKA + "consumer.KafkaConsumer", PACKAGE + "kafka.Adapters");
    Adapter.Factory rabbit =
        new TypedAdapters("RabbitMQ's client", RABBIT + "ChannelN", PACKAGE + "rabbit.Adapters");
    Adapter.Factory spring = new UntypedAdapters();
    return new NamedMethods("message consumers")
        .add(
            KAFKA + "consumer.KafkaConsumer",
            kafka,
            "poll(J)",
            "poll(Ljava/time/Duration;)",
            "pause",
            "seek",
            "seekToBeginning",
            "seekToEnd",
            "commitSync",
            "commitAsync",
            "wakeup",
            "close")
        .add(KAFKA + "consumer.ConsumerRecords", kafka, "iterator")
        .add(
            KAFKA + "producer.KafkaProducer",
            kafka,
            "beginTransaction",
            "sendOffsetsToTransaction",
            "commitTransaction",
            "abortTransaction")
        .add(RABBIT + "ConsumerDispatcher", rabbit, "handleDelivery")
        .add(
            RABBIT + "ChannelN",
            rabbit,
            "basicConsume(Ljava/lang/String;ZLjava/lang/String;ZZLjava/util/Map;"
                + "Lcom/rabbitmq/client/Consumer;)",
            "basicCancel",
            "basicGet",
            "queueDeclare(Ljava/lang/String;ZZZLjava/util/Map;)",
            "txSelect")
        .add(SPRING_RABBIT + "BlockingQueueConsumer", rabbit, "handle")
        .add(SPRING_RABBIT + "SimpleMessageListenerContainer", rabbit, "receiveAndExecute")
        .add(SPRING_JMS + "AbstractPollingMessageListenerContainer", spring, "receiveAndExecute")
        .add(SPRING_JMS + "AbstractMessageListenerContainer", spring, "invokeListener")
        .add(
            "org.springframework.kafka.listener.KafkaMessageListenerContainer$ListenerConsumer",
            spring,
            "pollAndInvoke");
  }

  /** Selects any provider's connections, sessions and consumers, and any class of listener. */
  private static Pointcut jmsMethods() {
    Adapter.Factory jms = new UntypedAdapters();
    String[] ofOwners =
        ("close() stop() createSession createQueueSession createTopicSession createXASession"
                + " createXAQueueSession createXATopicSession createConsumer createReceiver"
                + " createSubscriber createDurableSubscriber createDurableConsumer"
                + " createSharedConsumer createSharedDurableConsumer")
            .split(" ", -1);
    String[] ofConsumers =
        ("close() stop() receive() receive(J) receiveNoWait() receiveBody receiveBodyNoWait"
                + " setMessageListener(Ljavax/jms/MessageListener;) getMessageListener()")
            .split(" ", -1);
    return new Implementations("JMS consumers")
        .foundBy("(Ljavax/jms/Message;)V", "()Ljavax/jms/Message;", "(ZI)Ljavax/jms/Session;")
        .foundBy("(Ljavax/jms/Destination;)Ljavax/jms/MessageConsumer;")
        .foundBy("(Ljavax/jms/Destination;)Ljavax/jms/JMSConsumer;", "javax.jms.JMSException")
        .add("javax.jms.Connection", jms, ofOwners)
        .add("javax.jms.Session", jms, ofOwners)
        .add("javax.jms.JMSContext", jms, ofOwners)
        .add("javax.jms.MessageConsumer", jms, ofConsumers)
        .add("javax.jms.JMSConsumer", jms, ofConsumers)
        .add("javax.jms.MessageListener", jms, "onMessage(Ljavax/jms/Message;)");
  }

  /** This is no lambda, since linking one would slow the start of every application. */
  private static final class UntypedAdapters implements Adapter.Factory {
    @Override
    public Adapter create(Site site) {
      return site.name().equals("pollAndInvoke") ? SpringContainer.ofKafka() : JmsAdapters.of(site);
    }
  }
}

package dev.resilience.agent.clients.transactions;

import static dev.resilience.agent.clients.transactions.BrokerStep.ENABLES;
import static dev.resilience.agent.clients.transactions.BrokerStep.MAKES;
import static dev.resilience.agent.clients.transactions.BrokerStep.RECEIVES;
import static dev.resilience.agent.clients.transactions.BrokerStep.SENDS;
import static dev.resilience.agent.clients.transactions.BrokerStep.SETTLES;
import static dev.resilience.agent.clients.transactions.FrameworkStep.BEGINS;
import static dev.resilience.agent.clients.transactions.FrameworkStep.BEGINS_ARGUMENT;
import static dev.resilience.agent.clients.transactions.FrameworkStep.CHANGES;
import static dev.resilience.agent.clients.transactions.FrameworkStep.ENDS;
import static dev.resilience.agent.clients.transactions.FrameworkStep.ENDS_ARGUMENT;
import static dev.resilience.agent.clients.transactions.FrameworkStep.MARKS;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.Implementations;
import dev.resilience.agent.protocols.transactions.TransactionFollowing;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The tables of the methods that begin, change and end the transactions of each library. */
public final class Transactions implements Client {

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return TransactionFollowing.isNeeded(rules) && !rules.of(Kinds.METHOD).isEmpty();
  }

  /** A framework's transaction only decides whether a method may run again or get a fallback. */
  private static boolean repeatsOrAnswersForMethods(ActiveRules rules) {
    for (ActiveRule active : rules.of(Kinds.METHOD)) {
      Rule rule = active.rule;
      if (rule.mode != Rule.Mode.OFF
          && (rule.retry != null || rule.hedge != null || !rule.fallback.isEmpty())) {
        return true;
      }
    }
    return false;
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return repeatsOrAnswersForMethods(rules)
        ? Arrays.asList(ofFrameworks(), ofSynchronizations(), ofBrokers())
        : Collections.singletonList(ofBrokers());
  }

  private static Pointcut ofFrameworks() {
    String spring = "org.springframework.transaction.support.AbstractPlatformTransactionManager";
    String mark = "setRollbackOnly()";
    return new Implementations("frameworks' transactions")
        .foundBy("setRollbackOnly", "doBegin", "doCleanupAfterCompletion", "saveOrUpdate")
        .add(spring, BEGINS_ARGUMENT, "doBegin")
        .add(spring, ENDS_ARGUMENT, "doCleanupAfterCompletion")
        .add(spring, MARKS, "doSetRollbackOnly")
        .add("org.springframework.transaction.TransactionStatus", MARKS, mark)
        .add("javax.transaction.TransactionManager", BEGINS, "begin()")
        .add("javax.transaction.TransactionManager", ENDS, "commit()", "rollback()")
        .add("javax.transaction.TransactionManager", MARKS, mark)
        .add("javax.transaction.UserTransaction", BEGINS, "begin()")
        .add("javax.transaction.UserTransaction", ENDS, "commit()", "rollback()")
        .add("javax.transaction.UserTransaction", MARKS, mark)
        .add("javax.transaction.Transaction", MARKS, mark)
        .add("javax.transaction.TransactionSynchronizationRegistry", MARKS, mark)
        .add("javax.ejb.EJBContext", MARKS, mark)
        .add("javax.persistence.EntityTransaction", BEGINS, "begin()")
        .add("javax.persistence.EntityTransaction", ENDS, "commit()", "rollback()")
        .add("javax.persistence.EntityTransaction", MARKS, mark, "markRollbackOnly()")
        .add("javax.persistence.EntityManager", CHANGES, "persist", "merge", "remove")
        .add("org.hibernate.Session", CHANGES, "save", "saveOrUpdate", "update", "delete");
  }

  private static Pointcut ofSynchronizations() {
    return new NamedMethods("Spring's synchronizations")
        .add(
            "org.springframework.transaction.support.TransactionSynchronizationManager",
            FrameworkStep.REGISTERS,
            "registerSynchronization");
  }

  private static Pointcut ofBrokers() {
    String[] jmsMakers = {
      "createProducer",
      "createSender",
      "createPublisher",
      "createConsumer",
      "createReceiver",
      "createSubscriber",
      "createDurableSubscriber",
      "createDurableConsumer",
      "createSharedConsumer",
      "createSharedDurableConsumer"
    };
    String kafka = "org.apache.kafka.clients.producer.Producer";
    String rabbit = "com.rabbitmq.client.Channel";
    return new Implementations("brokers' transactions")
        .foundBy("javax.jms.JMSException", "txSelect")
        .add("javax.jms.Session", MAKES, jmsMakers)
        .add("javax.jms.Session", SETTLES, "commit()", "rollback()", "close()")
        .add("javax.jms.JMSContext", MAKES, jmsMakers)
        .add("javax.jms.JMSContext", SETTLES, "commit()", "rollback()", "close()")
        .add("javax.jms.MessageProducer", SENDS, "send", "publish")
        .add("javax.jms.JMSProducer", SENDS, "send")
        .add("javax.jms.MessageConsumer", RECEIVES, "receive", "receiveNoWait")
        .add("javax.jms.JMSConsumer", RECEIVES, "receive", "receiveNoWait", "receiveBody")
        .add(kafka, ENABLES, "beginTransaction")
        .add(kafka, SENDS, "send", "sendOffsetsToTransaction")
        .add(kafka, SETTLES, "commitTransaction", "abortTransaction", "close")
        .add(rabbit, ENABLES, "txSelect")
        .add(rabbit, SENDS, "basicPublish", "basicAck", "basicNack", "basicReject")
        .add(rabbit, SETTLES, "txCommit", "txRollback", "close", "abort");
  }
}

package dev.resilience.agent.clients.transactions;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.transactions.FrameworkTransactions.KnownBy;
import dev.resilience.agent.protocols.transactions.TransactionFollowing;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.kind.Kinds;
import java.util.Arrays;
import java.util.List;

/** The tables of the methods that begin, change and end the transactions of each library. */
public final class Transactions implements Client {
  /** What a method does. It is an enum because each lambda would lengthen the agent's start. */
  private enum Role implements Adapter.Factory {
    BEGINS,
    ENDS,
    /** Begins the transaction that is its first argument. */
    BEGINS_ARGUMENT,
    ENDS_ARGUMENT,
    MARKS,
    CHANGES,
    ENABLES,
    MAKES,
    SENDS,
    RECEIVES,
    /** Commits or rolls back at a broker. */
    SETTLES;

    @Override
    public Adapter create(Site site) throws ReflectiveOperationException {
      switch (this) {
        case BEGINS:
          return FrameworkTransactions.beginning(KnownBy.RECEIVER);
        case ENDS:
          return FrameworkTransactions.ending(KnownBy.RECEIVER);
        case BEGINS_ARGUMENT:
          return FrameworkTransactions.beginning(KnownBy.ARGUMENT);
        case ENDS_ARGUMENT:
          return FrameworkTransactions.ending(KnownBy.ARGUMENT);
        case MARKS:
          return FrameworkTransactions.markingForRollback();
        case CHANGES:
          return FrameworkTransactions.changingEntities();
        case ENABLES:
          return BrokerTransactions.enabling();
        case MAKES:
          return BrokerTransactions.making(site.type());
        case SENDS:
          return BrokerTransactions.sending();
        case RECEIVES:
          return BrokerTransactions.receiving();
        case SETTLES:
          return BrokerTransactions.ending();
      }
      throw new AssertionError(this);
    }
  }

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return TransactionFollowing.isNeeded(rules) && !rules.of(Kinds.METHOD).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Arrays.asList(ofFrameworks(), ofBrokers());
  }

  private static Pointcut ofFrameworks() {
    String spring = "org.springframework.transaction.support.AbstractPlatformTransactionManager";
    String mark = "setRollbackOnly()";
    return new Implementations("frameworks' transactions")
        .foundBy("setRollbackOnly", "doBegin", "doCleanupAfterCompletion", "saveOrUpdate")
        .add(spring, Role.BEGINS_ARGUMENT, "doBegin")
        .add(spring, Role.ENDS_ARGUMENT, "doCleanupAfterCompletion")
        .add(spring, Role.MARKS, "doSetRollbackOnly")
        .add("org.springframework.transaction.TransactionStatus", Role.MARKS, mark)
        .add("javax.transaction.TransactionManager", Role.BEGINS, "begin()")
        .add("javax.transaction.TransactionManager", Role.ENDS, "commit()", "rollback()")
        .add("javax.transaction.TransactionManager", Role.MARKS, mark)
        .add("javax.transaction.UserTransaction", Role.BEGINS, "begin()")
        .add("javax.transaction.UserTransaction", Role.ENDS, "commit()", "rollback()")
        .add("javax.transaction.UserTransaction", Role.MARKS, mark)
        .add("javax.transaction.Transaction", Role.MARKS, mark)
        .add("javax.transaction.TransactionSynchronizationRegistry", Role.MARKS, mark)
        .add("javax.ejb.EJBContext", Role.MARKS, mark)
        .add("javax.persistence.EntityTransaction", Role.BEGINS, "begin()")
        .add("javax.persistence.EntityTransaction", Role.ENDS, "commit()", "rollback()")
        .add("javax.persistence.EntityTransaction", Role.MARKS, mark, "markRollbackOnly()")
        .add("javax.persistence.EntityManager", Role.CHANGES, "persist", "merge", "remove")
        .add("org.hibernate.Session", Role.CHANGES, "save", "saveOrUpdate", "update", "delete");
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
        .add("javax.jms.Session", Role.MAKES, jmsMakers)
        .add("javax.jms.Session", Role.SETTLES, "commit()", "rollback()", "close()")
        .add("javax.jms.JMSContext", Role.MAKES, jmsMakers)
        .add("javax.jms.JMSContext", Role.SETTLES, "commit()", "rollback()", "close()")
        .add("javax.jms.MessageProducer", Role.SENDS, "send", "publish")
        .add("javax.jms.JMSProducer", Role.SENDS, "send")
        .add("javax.jms.MessageConsumer", Role.RECEIVES, "receive", "receiveNoWait")
        .add("javax.jms.JMSConsumer", Role.RECEIVES, "receive", "receiveNoWait", "receiveBody")
        .add(kafka, Role.ENABLES, "beginTransaction")
        .add(kafka, Role.SENDS, "send", "sendOffsetsToTransaction")
        .add(kafka, Role.SETTLES, "commitTransaction", "abortTransaction", "close")
        .add(rabbit, Role.ENABLES, "txSelect")
        .add(rabbit, Role.SENDS, "basicPublish", "basicAck", "basicNack", "basicReject")
        .add(rabbit, Role.SETTLES, "txCommit", "txRollback", "close", "abort");
  }
}

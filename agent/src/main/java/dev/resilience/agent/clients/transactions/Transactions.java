package dev.resilience.agent.clients.transactions;

import dev.resilience.agent.clients.transactions.FrameworkTransactions.KnownBy;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Pointcut;

/** The tables of the methods that begin, change and end the transactions of each library. */
public final class Transactions {
  private Transactions() {}

  public static Pointcut ofFrameworks() {
    Adapter.Factory begins = site -> FrameworkTransactions.beginning(KnownBy.RECEIVER);
    Adapter.Factory ends = site -> FrameworkTransactions.ending(KnownBy.RECEIVER);
    Adapter.Factory marks = site -> FrameworkTransactions.markingForRollback();
    Adapter.Factory changes = site -> FrameworkTransactions.changingEntities();
    String spring = "org.springframework.transaction.support.AbstractPlatformTransactionManager";
    String mark = "setRollbackOnly()";
    return new Implementations("frameworks' transactions")
        .foundBy("setRollbackOnly", "doBegin", "doCleanupAfterCompletion", "saveOrUpdate")
        .add(spring, site -> FrameworkTransactions.beginning(KnownBy.ARGUMENT), "doBegin")
        .add(
            spring,
            site -> FrameworkTransactions.ending(KnownBy.ARGUMENT),
            "doCleanupAfterCompletion")
        .add(spring, marks, "doSetRollbackOnly")
        .add("org.springframework.transaction.TransactionStatus", marks, mark)
        .add("javax.transaction.TransactionManager", begins, "begin()")
        .add("javax.transaction.TransactionManager", ends, "commit()", "rollback()")
        .add("javax.transaction.TransactionManager", marks, mark)
        .add("javax.transaction.UserTransaction", begins, "begin()")
        .add("javax.transaction.UserTransaction", ends, "commit()", "rollback()")
        .add("javax.transaction.UserTransaction", marks, mark)
        .add("javax.transaction.Transaction", marks, mark)
        .add("javax.transaction.TransactionSynchronizationRegistry", marks, mark)
        .add("javax.ejb.EJBContext", marks, mark)
        .add("javax.persistence.EntityTransaction", begins, "begin()")
        .add("javax.persistence.EntityTransaction", ends, "commit()", "rollback()")
        .add("javax.persistence.EntityTransaction", marks, mark, "markRollbackOnly()")
        .add("javax.persistence.EntityManager", changes, "persist", "merge", "remove")
        .add("org.hibernate.Session", changes, "save", "saveOrUpdate", "update", "delete");
  }

  public static Pointcut ofBrokers() {
    Adapter.Factory enables = site -> BrokerTransactions.enabling();
    Adapter.Factory makes = site -> BrokerTransactions.making(site.type());
    Adapter.Factory sends = site -> BrokerTransactions.sending();
    Adapter.Factory receives = site -> BrokerTransactions.receiving();
    Adapter.Factory ends = site -> BrokerTransactions.ending();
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
        .add("javax.jms.Session", makes, jmsMakers)
        .add("javax.jms.Session", ends, "commit()", "rollback()", "close()")
        .add("javax.jms.JMSContext", makes, jmsMakers)
        .add("javax.jms.JMSContext", ends, "commit()", "rollback()", "close()")
        .add("javax.jms.MessageProducer", sends, "send", "publish")
        .add("javax.jms.JMSProducer", sends, "send")
        .add("javax.jms.MessageConsumer", receives, "receive", "receiveNoWait")
        .add("javax.jms.JMSConsumer", receives, "receive", "receiveNoWait", "receiveBody")
        .add(kafka, enables, "beginTransaction")
        .add(kafka, sends, "send", "sendOffsetsToTransaction")
        .add(kafka, ends, "commitTransaction", "abortTransaction", "close")
        .add(rabbit, enables, "txSelect")
        .add(rabbit, sends, "basicPublish", "basicAck", "basicNack", "basicReject")
        .add(rabbit, ends, "txCommit", "txRollback", "close", "abort");
  }
}

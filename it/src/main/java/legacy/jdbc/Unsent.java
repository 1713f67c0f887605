package legacy.jdbc;

import java.util.concurrent.Callable;
import javax.jms.Connection;
import javax.jms.MessageProducer;
import javax.jms.Session;
import javax.transaction.TransactionManager;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.geronimo.transaction.manager.TransactionManagerImpl;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.hibernate.SessionFactory;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Transactions that are changed, or marked for rollback, with no SQL being sent. */
public final class Unsent {
  /** The libraries whose transactions an application may have. */
  public enum Library {
    SPRING,
    SPRING_SYNCHRONIZATION,
    JTA,
    JPA,
    JMS,
    KAFKA
  }

  /** How much of a transaction lies inside the method that fails. */
  public enum Inside {
    NOTHING,
    THE_WORK,
    ALL
  }

  private interface Step {
    void take() throws Exception;
  }

  private Unsent() {}

  /** For a rule with a fallback to name. */
  public static String withFallback(Callable<?> work) throws Exception {
    work.call();
    throw new IllegalStateException("failed after its work");
  }

  public static String run(String url, Library library, Inside inside) throws Exception {
    switch (library) {
      case SPRING:
      case SPRING_SYNCHRONIZATION:
        PlatformTransactionManager spring = new DataSourceTransactionManager(Pools.of(url));
        TransactionStatus[] status = new TransactionStatus[1];
        return run(
            inside,
            () -> status[0] = spring.getTransaction(null),
            library == Library.SPRING
                ? () -> spring.rollback(spring.getTransaction(null))
                : () ->
                    TransactionSynchronizationManager.registerSynchronization(
                        new TransactionSynchronization() {}),
            () -> spring.rollback(status[0]));
      case JTA:
        TransactionManager jta = new TransactionManagerImpl();
        return run(inside, jta::begin, jta::setRollbackOnly, jta::rollback);
      case JPA:
        return runJpa(url, inside);
      case JMS:
        return runJms(inside);
      case KAFKA:
        MockProducer<String, String> kafka =
            new MockProducer<>(true, new StringSerializer(), new StringSerializer());
        kafka.initTransactions();
        return run(
            inside,
            kafka::beginTransaction,
            () -> kafka.send(new ProducerRecord<>("orders", "one")).get(),
            kafka::abortTransaction);
    }
    throw new AssertionError(library);
  }

  private static String runJpa(String url, Inside inside) throws Exception {
    try (SessionFactory factory = Frameworks.Hibernate.configure(url);
        org.hibernate.Session session = factory.openSession()) {
      return run(
          inside,
          session::beginTransaction,
          () -> session.persist(new Frameworks.Row()),
          () -> session.getTransaction().rollback());
    }
  }

  private static String runJms(Inside inside) throws Exception {
    Connection connection =
        new ActiveMQConnectionFactory("vm://unsent?broker.persistent=false&broker.useJmx=false")
            .createConnection();
    try {
      Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createQueue("orders"));
      return run(inside, () -> {}, () -> producer.send(session.createMessage()), session::rollback);
    } finally {
      connection.close();
    }
  }

  private static String run(Inside inside, Step begin, Step work, Step end) throws Exception {
    if (inside == Inside.ALL) {
      return attempt(begin, work, end);
    }
    begin.take();
    try {
      if (inside == Inside.THE_WORK) {
        return attempt(work);
      }
      work.take();
      return attempt();
    } finally {
      end.take();
    }
  }

  private static String attempt(Step... steps) throws Exception {
    try {
      return withFallback(
          () -> {
            for (Step step : steps) {
              step.take();
            }
            return null;
          });
    } catch (IllegalStateException e) {
      return String.valueOf(e.getMessage());
    }
  }
}

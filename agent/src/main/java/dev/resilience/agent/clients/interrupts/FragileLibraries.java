package dev.resilience.agent.clients.interrupts;

import dev.resilience.agent.spi.FragileCode;
import java.util.Arrays;
import java.util.List;

/**
 * The libraries that stopping one thread would break for all, by the start of their class names.
 */
final class FragileLibraries {
  static final List<FragileCode> ALL =
      Arrays.asList(
          sharesFiles("H2", "org.h2."),
          sharesFiles("HSQLDB", "org.hsqldb."),
          sharesFiles("Derby", "org.apache.derby."),
          sharesFiles("SQLite", "org.sqlite."),
          sharesFiles("Berkeley DB", "com.sleepycat."),
          sharesFiles("Lucene", "org.apache.lucene."),
          sharesFiles("MapDB", "org.mapdb."),
          sharesConnection("ActiveMQ", "org.apache.activemq."),
          sharesConnection("HornetQ", "org.hornetq."),
          sharesConnection("IBM MQ", "com.ibm.mq."),
          sharesConnection("IBM MQ", "com.ibm.msg.client."),
          sharesConnection("Qpid", "org.apache.qpid."),
          sharesConnection("TIBCO EMS", "com.tibco.tibjms."),
          sharesConnection("RabbitMQ", "com.rabbitmq.client."),
          sharesConnection("JSch", "com.jcraft.jsch."),
          sharesConnection("Kafka's producer", "org.apache.kafka.clients.producer."),
          // A FutureTask remembers its outcome, so all who share it would get the stop's exception.
          new FragileCode(
              "FutureTask.run",
              "java.util.concurrent.FutureTask",
              "run",
              FragileCode.Harm.INTERRUPT_OR_CLOSED_SOCKET));

  private FragileLibraries() {}

  private static FragileCode sharesFiles(String name, String classPrefix) {
    return new FragileCode(name, classPrefix, FragileCode.Harm.INTERRUPT);
  }

  /** Kafka's producer is among these, since an interrupt would drop a send that it is buffering. */
  private static FragileCode sharesConnection(String name, String classPrefix) {
    return new FragileCode(name, classPrefix, FragileCode.Harm.INTERRUPT_OR_CLOSED_SOCKET);
  }
}

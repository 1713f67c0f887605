package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Fields;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the agent asks of a broker's messages, and of the JMS consumers and RabbitMQ channels that
 * are their sources. It may stay with a pooled thread, so it is compiled against no client.
 */
public enum Broker {
  JMS("JMS consumer", Environment.NEVER),
  RABBIT_MQ("RabbitMQ consumer", TimeUnit.MINUTES.toNanos(30));

  /** Names the consumer in the log. */
  public final String consumerName;

  /** How long the broker waits for an acknowledgement by default. It does not tell its clients. */
  public final long ackTimeoutNanos;

  Broker(String consumerName, long ackTimeoutNanos) {
    this.consumerName = consumerName;
    this.ackTimeoutNanos = ackTimeoutNanos;
  }

  /** JMS has no method that says so, but a closed consumer refuses to tell its selector. */
  public boolean isOpen(Object source) {
    if (this == RABBIT_MQ) {
      return Fields.is(source, "isOpen");
    }
    try {
      Fields.call(source, "getMessageSelector");
      return true;
    } catch (IllegalStateException closed) {
      return false;
    }
  }

  /** Returns a value that is equal for each delivery of the message, or null if there is none. */
  public @Nullable Object idOf(@Nullable Object message) {
    Object id = Fields.get(message, this == JMS ? "getJMSMessageID" : "getBody");
    return id instanceof byte[] ? (Object) Arrays.hashCode((byte[]) id) : id;
  }

  /** Whether the message answers a request of the current thread, which is then no consumer. */
  boolean isReply(Object source, Object message) {
    if (this != JMS) {
      return false;
    }
    Object destination = Fields.get(message, "getJMSDestination");
    return String.valueOf(Fields.get(source, "getMessageSelector")).contains("JMSCorrelationID")
        || (destination != null && isTemporary(destination.getClass()));
  }

  private static boolean isTemporary(Class<?> type) {
    return type.getName().contains(".jms.Temporary")
        || Arrays.stream(type.getInterfaces()).anyMatch(Broker::isTemporary)
        || (type.getSuperclass() != null && isTemporary(type.getSuperclass()));
  }
}

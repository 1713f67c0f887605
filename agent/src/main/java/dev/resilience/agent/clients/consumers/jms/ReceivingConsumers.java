package dev.resilience.agent.clients.consumers.jms;

import dev.resilience.agent.clients.consumers.PollingLoop;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Fields;
import org.jspecify.annotations.Nullable;

/** What JMS's own API tells about a {@code MessageConsumer} or a {@code JMSConsumer}. */
public enum ReceivingConsumers implements PollingLoop.Broker {
  JMS;

  @Override
  public String consumerKind() {
    return "JMS consumer";
  }

  /** JMS has no method that says so, but a closed consumer refuses to tell its selector. */
  @Override
  public boolean isOpen(Object consumer) {
    try {
      Fields.call(consumer, "getMessageSelector");
      return true;
    } catch (IllegalStateException closed) {
      return false;
    }
  }

  @Override
  public boolean isReply(Object consumer, Object message) {
    try {
      Object selector = Fields.call(consumer, "getMessageSelector");
      if (String.valueOf(selector).contains("JMSCorrelationID")) {
        return true;
      }
      Object destination = Fields.call(message, "getJMSDestination");
      return destination != null && isTemporary(destination.getClass());
    } catch (IllegalStateException closedOrOnlyABody) {
      return false;
    }
  }

  private static boolean isTemporary(Class<?> type) {
    for (Class<?> implemented : type.getInterfaces()) {
      if (isTemporary(implemented)) {
        return true;
      }
    }
    return type.getName().contains(".jms.Temporary")
        || (type.getSuperclass() != null && isTemporary(type.getSuperclass()));
  }

  @Override
  public @Nullable Object idOf(@Nullable Object message) {
    return Fields.get(message, "getJMSMessageID");
  }

  @Override
  public long limitNanos() {
    return Environment.NEVER;
  }
}

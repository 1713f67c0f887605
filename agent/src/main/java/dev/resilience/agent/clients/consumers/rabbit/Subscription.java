package dev.resilience.agent.clients.consumers.rabbit;

import dev.resilience.agent.clients.consumers.Broker;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One call of {@code basicConsume}, and what the application has declared of its queue. */
final class Subscription {
  private static final String ACK_TIMEOUT = "x-consumer-timeout";
  private static final String QUEUE_TYPE = "x-queue-type";

  /** Whether the broker keeps each message until it is acknowledged. */
  final boolean acknowledges;

  final long ackTimeoutNanos;

  /** A quorum queue drops a message that has been requeued too often, and hides that limit. */
  volatile boolean countsDeliveries;

  volatile boolean cancelled;

  /** Stands for a consumer that began before the agent was attached. It gets nothing requeued. */
  Subscription() {
    this(false, Collections.emptyMap(), Collections.emptyMap());
  }

  Subscription(boolean acknowledges, Map<?, ?> queueArguments, Map<?, ?> ownArguments) {
    this.acknowledges = acknowledges;
    Object millis =
        (ownArguments.containsKey(ACK_TIMEOUT) ? ownArguments : queueArguments).get(ACK_TIMEOUT);
    ackTimeoutNanos =
        millis instanceof Number
            ? TimeUnit.MILLISECONDS.toNanos(((Number) millis).longValue())
            : Broker.RABBIT_MQ.ackTimeoutNanos;
    countsDeliveries = "quorum".equals(String.valueOf(queueArguments.get(QUEUE_TYPE)));
  }

  /** Copies those arguments of a queue or a consumer that a subscription reads. */
  static Map<?, ?> relevant(@Nullable Object arguments) {
    Map<?, ?> copy = arguments == null ? new HashMap<>() : new HashMap<>((Map<?, ?>) arguments);
    copy.keySet().retainAll(Arrays.asList(ACK_TIMEOUT, QUEUE_TYPE));
    return copy;
  }
}

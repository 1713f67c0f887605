package dev.resilience.agent.clients.consumers.rabbit;

import dev.resilience.agent.clients.consumers.Broker;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How long the broker waits for an acknowledgement, as far as the application has said. */
final class AckTimeouts {
  private static final int MAX_QUEUES = 1000;

  private final Map<String, Long> byQueue = new ConcurrentHashMap<>();

  void declared(@Nullable String queue, @Nullable Object arguments) {
    Long nanos = nanosIn(arguments);
    if (queue != null && nanos != null && byQueue.size() < MAX_QUEUES) {
      byQueue.put(queue, nanos);
    }
  }

  long nanosFor(@Nullable String queue, @Nullable Object consumerArguments) {
    Long own = nanosIn(consumerArguments);
    return own != null
        ? own
        : byQueue.getOrDefault(String.valueOf(queue), Broker.RABBIT_MQ.ackTimeoutNanos);
  }

  private static @Nullable Long nanosIn(@Nullable Object arguments) {
    Object millis = arguments == null ? null : ((Map<?, ?>) arguments).get("x-consumer-timeout");
    return millis instanceof Number
        ? Long.valueOf(TimeUnit.MILLISECONDS.toNanos(((Number) millis).longValue()))
        : null;
  }
}

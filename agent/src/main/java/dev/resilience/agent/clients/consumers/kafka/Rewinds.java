package dev.resilience.agent.clients.consumers.kafka;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The offsets of records that were handed back. No commit may pass them until they come again. */
final class Rewinds {
  private final Map<TopicPartition, Long> offsets = new ConcurrentHashMap<>();

  /** Moves the consumer back to these offsets, and returns whether it could. */
  boolean seek(Consumer<?, ?> consumer, Map<TopicPartition, Long> wanted) {
    // A pending interrupt makes the newer consumer refuse to seek.
    boolean interrupted = Thread.interrupted();
    try {
      Set<TopicPartition> assigned = consumer.assignment();
      for (Map.Entry<TopicPartition, Long> each : wanted.entrySet()) {
        Long earlier = offsets.get(each.getKey());
        if (assigned.contains(each.getKey()) && (earlier == null || each.getValue() < earlier)) {
          consumer.seek(each.getKey(), (long) each.getValue());
          offsets.put(each.getKey(), each.getValue());
        }
      }
      return true;
    } catch (RuntimeException closedOrInUse) {
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  void forget(Set<TopicPartition> deliveredAgain) {
    if (anyApply()) {
      offsets.keySet().removeAll(deliveredAgain);
    }
  }

  boolean anyApply() {
    return !offsets.isEmpty();
  }

  /** Returns the offsets of a commit, each lowered to the first record that was handed back. */
  Map<Object, Object> limit(Map<?, ?> committed) {
    Map<Object, Object> limited = new HashMap<>(committed);
    for (Map.Entry<TopicPartition, Long> each : offsets.entrySet()) {
      OffsetAndMetadata asked = (OffsetAndMetadata) limited.get(each.getKey());
      if (asked != null && asked.offset() > each.getValue()) {
        limited.put(each.getKey(), new OffsetAndMetadata(each.getValue(), asked.metadata()));
      }
    }
    return limited;
  }
}

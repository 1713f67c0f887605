package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.runtime.Durations;
import java.util.LinkedHashMap;
import java.util.Map;

/** The probes that have not ended, and when each was admitted. The breaker's lock guards them. */
final class ProbesInFlight {
  private final Map<Ticket, Long> oldestFirst = new LinkedHashMap<>();

  void add(Ticket probe, long now) {
    oldestFirst.put(probe, now);
  }

  /** Returns false if the probe had ended already. */
  boolean remove(Ticket probe) {
    return oldestFirst.remove(probe) != null;
  }

  boolean contains(Ticket probe) {
    return oldestFirst.containsKey(probe);
  }

  int size() {
    return oldestFirst.size();
  }

  /** Records a failure for each probe that is past {@code maxWaitDurationInHalfOpenState}. */
  void expire(CircuitBreaker breaker) {
    long limit = breaker.settings().maxWaitDurationInHalfOpenState.toNanos();
    while (!oldestFirst.isEmpty()) {
      Map.Entry<Ticket, Long> oldest = oldestFirst.entrySet().iterator().next();
      if (breaker.clock.nanoTime() - oldest.getValue() < limit) {
        return;
      }
      oldest.getKey().record(true, false, "no answer in " + Durations.text(limit));
    }
  }
}

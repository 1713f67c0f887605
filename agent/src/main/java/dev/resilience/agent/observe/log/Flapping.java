package dev.resilience.agent.observe.log;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.guard.stats.Transitions;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.LogSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Warns of a breaker that keeps closing and opening again, at most every ten minutes. One long
 * outage, however many probes fail in it, is not flapping.
 */
public final class Flapping {
  private final Rulebook rulebook;

  /** Only the thread that calls {@link #tick} uses this. */
  private final Map<Guard, Long> warnedAt = new HashMap<>();

  public Flapping(Rulebook rulebook) {
    this.rulebook = rulebook;
  }

  public void tick() {
    long now = rulebook.environment.now();
    warnedAt.values().removeIf(at -> now - at > Transitions.FLAP_NANOS);
    warnedAt.keySet().removeIf(Guard::isRetired);
    for (Guard guard : rulebook.guards()) {
      BreakerSettings settings = guard.plan().rule.circuitBreaker;
      if (settings != null
          && guard.transitions.isFlapping(now)
          && warnedAt.putIfAbsent(guard, now) == null) {
        rulebook.environment.events.emit(
            Event.of(
                LogSettings.Level.WARN, "flapping", guard.name, guard.target, advice(settings)));
      }
    }
  }

  private static String advice(BreakerSettings settings) {
    Duration wait = settings.waitDurationInOpenState;
    return "the breaker is flapping: it has opened "
        + Transitions.FLAPS
        + " times within "
        + Durations.text(Transitions.FLAP_NANOS)
        + ". If it closes too soon, raise permittedNumberOfCallsInHalfOpenState ("
        + settings.permittedNumberOfCallsInHalfOpenState
        + ") or waitDurationInOpenState ("
        + (wait == null ? "auto" : Durations.text(Environment.nanos(wait)))
        + "); if it opens too easily, raise slidingWindowSize ("
        + settings.slidingWindowSize
        + "), minimumNumberOfCalls ("
        + settings.minimumNumberOfCalls
        + ") or failureRateThreshold ("
        + Math.round(settings.failureRateThreshold)
        + "%)";
  }
}

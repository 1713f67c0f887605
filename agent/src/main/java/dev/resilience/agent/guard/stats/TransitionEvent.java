package dev.resilience.agent.guard.stats;

import dev.resilience.agent.policy.breaker.Transition;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.LogSettings.Level;
import org.jspecify.annotations.Nullable;

/** The event of a circuit breaker that has changed its state. */
public final class TransitionEvent extends Event {
  private final Transition transition;

  public TransitionEvent(
      Level level, String rule, String target, String message, Transition transition) {
    super(level, "transition", rule, target, message);
    this.transition = transition;
  }

  /** Returns the transition that an event tells of, or null for any other event. */
  public static @Nullable Transition transitionOf(Event event) {
    return event instanceof TransitionEvent ? ((TransitionEvent) event).transition : null;
  }
}

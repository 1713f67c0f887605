package dev.resilience.agent.observe.view;

import dev.resilience.agent.policy.breaker.State;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/** A guard's state as others see it: its breaker's, unless its mode overrules that. */
public enum GuardState {
  CLOSED,
  OPEN,
  HALF_OPEN,
  FORCED_OPEN,

  /** The rule is in shadow mode. This name and the next are Resilience4j's. */
  METRICS_ONLY,

  /** The rule has no breaker, or is switched off. */
  DISABLED;

  public static GuardState of(Rule rule, @Nullable State breaker) {
    if (rule.mode == Rule.Mode.FORCED_OPEN) {
      return FORCED_OPEN;
    }
    if (breaker == null || rule.mode == Rule.Mode.OFF) {
      return DISABLED;
    }
    return rule.mode == Rule.Mode.SHADOW ? METRICS_ONLY : valueOf(breaker.name());
  }
}

package dev.resilience.agent.policy.breaker;

/** The states of a circuit breaker. */
public enum State {
  CLOSED,
  OPEN,
  HALF_OPEN
}

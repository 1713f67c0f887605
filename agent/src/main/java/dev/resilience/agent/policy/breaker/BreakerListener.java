package dev.resilience.agent.policy.breaker;

/** Hears of a breaker's transitions. */
public interface BreakerListener {
  /** Called once for each transition, in order. The breaker's lock is held, so only enqueue. */
  void onTransition(Transition transition);
}

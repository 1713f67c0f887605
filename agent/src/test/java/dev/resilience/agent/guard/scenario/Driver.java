package dev.resilience.agent.guard.scenario;

/** The three ways in which the core runs a call. */
enum Driver {
  BLOCKING,
  ASYNC,
  SHADOW;

  /** Picks what to expect: what an enforcing rule brings about, or what happens without it. */
  <T> T expects(T enforced, T unchanged) {
    return this == SHADOW ? unchanged : enforced;
  }
}

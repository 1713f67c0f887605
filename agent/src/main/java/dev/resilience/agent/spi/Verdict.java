package dev.resilience.agent.spi;

/** What one outcome says about a target. Breaker, retry and fallback all follow it. */
public enum Verdict {
  HEALTHY,
  FAILURE,
  /** Not recorded, and handed straight to the caller. */
  IGNORED
}

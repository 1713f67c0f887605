package dev.resilience.agent.policy.breaker;

/** Counts of failed and slow calls; a call can be both. Guarded by whoever holds it. */
class BadOutcomes {
  long failed;
  long slow;
  long slowFailed;

  final void add(boolean isFailed, boolean isSlow) {
    failed += isFailed ? 1 : 0;
    slow += isSlow ? 1 : 0;
    slowFailed += isFailed && isSlow ? 1 : 0;
  }

  final void subtract(BadOutcomes other) {
    failed -= other.failed;
    slow -= other.slow;
    slowFailed -= other.slowFailed;
  }
}

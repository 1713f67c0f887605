package dev.resilience.agent.guard.route;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.Snapshot;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.Rule;
import java.util.List;

/**
 * Holds the guards of all rules to one budget. The rule whose guards take most gives up the target
 * that has been idle longest. Every rule keeps at least one guard.
 */
final class GuardBudget {
  /** A guard with its counters, policies and histograms. */
  private static final int GUARD_BYTES = 8192;

  /** One entry of a breaker's window, or of a rate limiter's permits. */
  private static final int ENTRY_BYTES = 48;

  /** A window up to this size is included in {@link #GUARD_BYTES}. */
  private static final int SMALL_WINDOW = 50;

  private static final int MOST_LIMITER_ENTRIES = 1000;

  private final long limit;

  GuardBudget(long limit) {
    this.limit = limit;
  }

  /** An estimate, on the high side. Windows and limiters grow with use, up to their settings. */
  static long sizeOf(Guard guard) {
    Rule rule = guard.plan().rule;
    long attempts = guard.counters.attempts();
    long entries = 0;
    BreakerSettings window = rule.circuitBreaker;
    CircuitBreaker breaker = guard.plan().breaker;
    if (window != null && breaker != null && window.slidingWindowSize > SMALL_WINDOW) {
      // A window of calls has an entry for each bad one, and a window of time for each second.
      Snapshot seen = breaker.snapshot();
      boolean countsCalls = window.slidingWindowType == BreakerSettings.WindowType.COUNT_BASED;
      entries +=
          Math.min(
              window.slidingWindowSize,
              countsCalls ? seen.failedCalls + seen.slowCalls : seen.bufferedCalls);
    }
    if (rule.rateLimiter != null && rule.rateLimiter.shared == null) {
      entries +=
          Math.min(attempts, Math.min(rule.rateLimiter.limitForPeriod, MOST_LIMITER_ENTRIES));
    }
    return GUARD_BYTES + 2 * HeapBudget.sizeOf(guard.target) + entries * ENTRY_BYTES;
  }

  /** The caller must not hold the monitor of any rule's guards. */
  synchronized void enforce(List<GuardedRule> rules) {
    while (true) {
      long sum = 0;
      Guards largest = null;
      for (GuardedRule active : rules) {
        Guards rule = active.guards;
        sum += rule.bytes();
        if (rule.all().size() > 1 && (largest == null || rule.bytes() > largest.bytes())) {
          largest = rule;
        }
      }
      if (sum <= limit || largest == null) {
        return;
      }
      largest.evictForLackOfHeap();
    }
  }
}

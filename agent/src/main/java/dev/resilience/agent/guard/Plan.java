package dev.resilience.agent.guard;

import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.agent.policy.retry.RetryBudget;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.BulkheadSettings;
import dev.resilience.rules.RateLimiterSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * A rule's settings joined to one guard's state. Immutable: a reload makes a new plan that takes
 * over the state, and a call keeps the plan that it began with.
 */
public final class Plan {
  public final Rule rule;
  public final @Nullable CircuitBreaker breaker;
  public final @Nullable Limits bulkhead;
  public final @Nullable IsolationPool pool;
  public final @Nullable RateLimiter limiter;
  public final @Nullable RetryBudget budget;

  /** {@link Environment#NEVER} where the setting is off. */
  public final long timeoutNanos;

  public final long idleNanos;
  public final long slowNanos;
  final long bulkheadWaitNanos;
  final long limiterWaitNanos;
  final boolean forcedOpen;
  public final boolean hasFallback;

  Plan(Guard guard, Rule rule, @Nullable Plan previous, Shared shared) {
    this.rule = rule;
    breaker = breaker(guard, rule.circuitBreaker, previous == null ? null : previous.breaker);
    bulkhead = bulkhead(rule, previous, shared);
    pool = bulkhead == null ? null : bulkhead.pool();
    limiter = limiter(guard, rule, previous, shared);
    budget = budget(guard, rule.retry, previous == null ? null : previous.budget);
    timeoutNanos = Environment.nanos(rule.timeout);
    idleNanos = Environment.nanos(rule.idleTimeout);
    slowNanos =
        Environment.nanos(
            rule.circuitBreaker == null ? null : rule.circuitBreaker.slowCallDurationThreshold);
    bulkheadWaitNanos =
        rule.bulkhead == null ? 0 : Environment.nanos(rule.bulkhead.maxWaitDuration);
    limiterWaitNanos =
        rule.rateLimiter == null ? 0 : Environment.nanos(rule.rateLimiter.timeoutDuration);
    forcedOpen = rule.mode == Rule.Mode.FORCED_OPEN;
    hasFallback = !rule.fallback.isEmpty();
  }

  private static @Nullable CircuitBreaker breaker(
      Guard guard, @Nullable BreakerSettings settings, @Nullable CircuitBreaker kept) {
    if (settings == null) {
      return null;
    }
    if (kept == null) {
      return new CircuitBreaker(settings, guard.environment.clock, guard);
    }
    kept.configure(settings);
    return kept;
  }

  private static @Nullable Limits bulkhead(Rule rule, @Nullable Plan previous, Shared shared) {
    BulkheadSettings settings = rule.bulkhead;
    if (settings == null) {
      return null;
    }
    Limits limits;
    if (settings.shared != null) {
      limits = shared.bulkhead(rule, settings.shared, settings);
    } else if (previous != null
        && previous.bulkhead != null
        && previous.rule.bulkhead != null
        && previous.rule.bulkhead.shared == null) {
      limits = previous.bulkhead;
    } else {
      limits = new Limits(rule.name, settings);
    }
    limits.configure(settings);
    return limits;
  }

  private static @Nullable RateLimiter limiter(
      Guard guard, Rule rule, @Nullable Plan previous, Shared shared) {
    RateLimiterSettings settings = rule.rateLimiter;
    if (settings == null) {
      return null;
    }
    RateLimiter limiter;
    if (settings.shared != null) {
      limiter = shared.limiter(rule, settings.shared, settings);
    } else if (previous != null
        && previous.limiter != null
        && previous.limiter.settings().shared == null) {
      limiter = previous.limiter;
    } else {
      return new RateLimiter(settings, guard.environment.clock);
    }
    limiter.configure(settings);
    return limiter;
  }

  private static @Nullable RetryBudget budget(
      Guard guard, @Nullable RetrySettings settings, @Nullable RetryBudget kept) {
    if (settings == null || settings.budget == null) {
      return null;
    }
    return kept != null ? kept : new RetryBudget(guard.environment.clock, guard.counters::calls);
  }
}

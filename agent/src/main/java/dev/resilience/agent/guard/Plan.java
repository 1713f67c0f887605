package dev.resilience.agent.guard;

import dev.resilience.agent.guard.call.Policies;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.bulkhead.AdaptiveLimit;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.agent.policy.retry.RetryBudget;
import dev.resilience.agent.policy.shed.CpuShedding;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.LimitsView;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.BulkheadSettings;
import dev.resilience.rules.RateLimiterSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.RetryKeys;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * A rule's settings joined to one guard's state. Immutable: a reload makes a new plan that takes
 * over the state, and a call keeps the plan that it began with.
 */
public final class Plan implements LimitsView {
  public final Rule rule;
  public final @Nullable CircuitBreaker breaker;
  public final @Nullable Bulkheads bulkhead;

  /**
   * The bulkhead's permits for calls, at hand so that a call need not follow one more reference.
   */
  public final @Nullable Bulkhead permits;

  public final @Nullable IsolationPool pool;
  public final @Nullable RateLimiter limiter;
  public final @Nullable RetryBudget budget;
  public final CancelledCalls cancelled;

  /** {@link Environment#NEVER} where the setting is off. */
  public final long timeoutNanos;

  public final long idleNanos;
  public final long slowNanos;
  public final long bulkheadWaitNanos;
  public final long limiterWaitNanos;
  public final @Nullable URI healthCheck;
  public final @Nullable AdaptiveLimit adaptive;
  public final @Nullable CpuShedding shedding;

  /** Whether every attempt needs the time at which it began. */
  public final boolean timed;

  public final boolean hasFallback;

  /** Whether the result of an application's method matters, so that a primitive has to be boxed. */
  public final boolean looksAtResults;

  /** Whether a breaker and a bulkhead are all the policies that a healthy call meets. */
  public final boolean allowsShortcut;

  public final Policies policies;

  Plan(Guard guard, Rule rule, @Nullable Plan previous, SharedLimits shared) {
    this.rule = rule;
    breaker = breaker(guard, rule.circuitBreaker, previous == null ? null : previous.breaker);
    bulkhead = bulkhead(guard, rule, previous, shared);
    permits = bulkhead == null ? null : bulkhead.calls;
    adaptive = bulkhead == null ? null : bulkhead.adaptive();
    pool = bulkhead == null ? null : bulkhead.pool();
    limiter = limiter(guard, rule, previous, shared);
    budget = budget(guard, rule, previous == null ? null : previous.budget);
    cancelled = previous == null ? new CancelledCalls() : previous.cancelled;
    timeoutNanos = Environment.nanos(rule.timeout);
    idleNanos = Environment.nanos(rule.idleTimeout);
    slowNanos =
        Environment.nanos(
            rule.circuitBreaker == null ? null : rule.circuitBreaker.slowCallDurationThreshold);
    bulkheadWaitNanos =
        rule.bulkhead == null ? 0 : Environment.nanos(rule.bulkhead.maxWaitDuration);
    limiterWaitNanos =
        rule.rateLimiter == null ? 0 : Environment.nanos(rule.rateLimiter.timeoutDuration);
    BreakerSettings circuit = rule.circuitBreaker;
    // A shadow sends no request of its own.
    healthCheck = circuit == null || rule.mode != Rule.Mode.ENFORCE ? null : circuit.healthCheck;
    shedding =
        rule.shed == null
            ? null
            : previous != null && previous.shedding != null ? previous.shedding : new CpuShedding();
    timed = timeoutNanos != Environment.NEVER || slowNanos != Environment.NEVER || adaptive != null;
    hasFallback = !rule.fallback.isEmpty();
    looksAtResults = hasFallback || !rule.failures.failedResults.isEmpty();
    allowsShortcut =
        rule.mode == Rule.Mode.ENFORCE
            && shedding == null
            && limiter == null
            && pool == null
            && rule.inject == null
            && rule.hedge == null;
    policies = new Policies(this);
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

  private static @Nullable Bulkheads bulkhead(
      Guard guard, Rule rule, @Nullable Plan previous, SharedLimits shared) {
    BulkheadSettings settings = rule.bulkhead;
    if (settings == null) {
      return null;
    }
    Bulkheads limits;
    if (settings.shared != null) {
      limits = shared.bulkhead(rule, settings.shared, settings);
    } else if (previous != null
        && previous.bulkhead != null
        && previous.rule.bulkhead != null
        && previous.rule.bulkhead.shared == null) {
      limits = previous.bulkhead;
    } else {
      limits = new Bulkheads(rule.name, settings);
    }
    limits.configure(settings, guard.environment);
    return limits;
  }

  private static @Nullable RateLimiter limiter(
      Guard guard, Rule rule, @Nullable Plan previous, SharedLimits shared) {
    RateLimiterSettings settings = rule.rateLimiter;
    if (settings == null) {
      return null;
    }
    RateLimiter limiter;
    if (settings.shared != null) {
      limiter = shared.limiter(rule, settings.shared, shared.firstShare(settings));
    } else if (previous != null
        && previous.limiter != null
        && previous.limiter.settings().shared == null) {
      limiter = previous.limiter;
    } else {
      return new RateLimiter(shared.firstShare(settings), guard.environment.clock);
    }
    // A fleet's limiter keeps the share that it has leased.
    limiter.configure(
        settings.fleet
            ? settings.withLimit(
                Math.min(settings.limitForPeriod, limiter.settings().limitForPeriod))
            : settings);
    return limiter;
  }

  private static @Nullable RetryBudget budget(Guard guard, Rule rule, @Nullable RetryBudget kept) {
    if (budgetPercent(rule) == null) {
      return null;
    }
    return kept != null ? kept : new RetryBudget(guard.environment.clock, guard.counters::calls);
  }

  @Override
  public int maxConcurrentCalls() {
    return permits == null ? Integer.MAX_VALUE : permits.limit();
  }

  @Override
  public boolean isBulkheadFull() {
    return permits != null && permits.inUse() >= permits.limit();
  }

  @Override
  public long reservePermit() {
    return limiter == null ? 0 : limiter.reserve(limiterWaitNanos);
  }

  @Override
  public long nanosUntilPermit() {
    return limiter == null ? 0 : limiter.nanosUntilPermit();
  }

  /** A rule that hedges but does not retry has the default budget. */
  private static @Nullable Double budgetPercent(Rule rule) {
    if (rule.retry != null) {
      return rule.retry.budget;
    }
    return rule.hedge == null ? null : RetryKeys.BUDGET.byDefault();
  }

  /** Whether the rule acts on calls, and does not only watch them. */
  public boolean isEnforced() {
    return rule.mode == Rule.Mode.ENFORCE || rule.mode == Rule.Mode.FORCED_OPEN;
  }

  /** Takes one retry or hedge from the budget, and returns whether there was one left. */
  public boolean drawOnBudget() {
    Double percent = budgetPercent(rule);
    return budget == null || percent == null || budget.tryRetry(percent);
  }
}

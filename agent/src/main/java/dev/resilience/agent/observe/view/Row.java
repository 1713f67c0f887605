package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.observe.json.Json;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.Snapshot;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.bulkhead.AdaptiveLimit;
import dev.resilience.rules.Rule;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** One guard at one moment. */
final class Row {
  /** Of equals, the outage that began first leads: it is the likelier cause of the others. */
  static final Comparator<Row> WORST_FIRST =
      Comparator.<Row, Condition>comparing(row -> row.condition)
          .thenComparingLong(row -> -row.outageNanos)
          .thenComparingLong(row -> -row.badTenths)
          .thenComparing(row -> row.guard.name)
          .thenComparing(row -> row.guard.target);

  /** In order of urgency. */
  private enum Condition {
    DOWN,
    FORCED_OPEN,

    /** At least one call in twenty failed or was rejected in the last minute. */
    DEGRADED,
    HEALTHY,
    IDLE
  }

  private final Guard guard;
  private final Trend trend;
  private final long now;
  private final Plan plan;
  private final @Nullable Snapshot breaker;
  private final Standing standing;
  private final long outageNanos;

  /** Coarse, so that rows do not change places all the time. */
  private final long badTenths;

  private final Condition condition;

  Row(Guard guard, Trend trend, long now) {
    this.guard = guard;
    this.trend = trend;
    this.now = now;
    plan = guard.plan();
    breaker = plan.breaker == null ? null : plan.breaker.snapshot();
    standing = Standing.of(plan.rule, breaker == null ? null : breaker.state);
    outageNanos = guard.transitions.outageNanos(now);
    long bad = trend.lastMinute(Flow.FAILED) + trend.lastMinute(Flow.REJECTED);
    long all = bad + trend.lastMinute(Flow.SUCCESSFUL);
    badTenths = all == 0 ? 0 : Math.round(10.0 * bad / all);
    if (standing.isOutage()) {
      condition = Condition.DOWN;
    } else if (standing == Standing.FORCED_OPEN) {
      condition = Condition.FORCED_OPEN;
    } else {
      condition = badTenths > 0 ? Condition.DEGRADED : all > 0 ? Condition.HEALTHY : Condition.IDLE;
    }
  }

  Json json() {
    Json json =
        new Json()
            .add("rule", guard.name)
            .add("target", guard.target)
            .add("kind", plan.rule.kind.key)
            .add("mode", Counts.word(plan.rule.mode))
            .add("condition", Counts.word(condition))
            .add("state", standing.name())
            .add("inFlight", Trend.inFlight(guard))
            .add("lastMinute", trend.lastMinute())
            .add("counts", Counts.json(guard.counters));
    if (plan.rule.mode == Rule.Mode.SHADOW) {
      json.add("wouldHave", Counts.json(guard.wouldHave));
    }
    if (breaker != null && plan.breaker != null) {
      json.add("breaker", breaker(plan.breaker, breaker));
    }
    if (plan.bulkhead != null) {
      int limit = plan.bulkhead.calls.limit();
      json.add(
          "bulkhead",
          new Json()
              .add("limit", AdaptiveLimit.isNone(plan.rule.bulkhead, limit) ? Double.NaN : limit)
              .add("waiting", plan.bulkhead.calls.waiting() + plan.bulkhead.connecting.waiting()));
    }
    if (plan.limiter != null) {
      json.add(
          "rateLimiter",
          new Json()
              .add("limit", plan.limiter.settings().limitForPeriod)
              .add("available", plan.limiter.available()));
    }
    return json;
  }

  private Json breaker(CircuitBreaker live, Snapshot snapshot) {
    Json json =
        new Json()
            .add("state", snapshot.state.name())
            .add("secondsInState", snapshot.nanosInState / 1e9)
            .add("failureRate", snapshot.failureRate < 0 ? Double.NaN : snapshot.failureRate)
            .add("failureRateThreshold", live.settings().failureRateThreshold)
            .add("flapping", guard.transitions.isFlapping(now))
            .add("timeline", guard.transitions.timeline(now));
    if (snapshot.state != State.CLOSED) {
      json.add("outageSeconds", outageNanos / 1e9)
          .add("reason", guard.transitions.whyOpen())
          .add("secondsUntilProbe", live.nanosUntilProbe() / 1e9);
    }
    return json;
  }
}

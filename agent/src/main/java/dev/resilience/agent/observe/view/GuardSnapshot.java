package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.condition.Assessment;
import dev.resilience.agent.guard.condition.Condition;
import dev.resilience.agent.guard.condition.Series;
import dev.resilience.agent.guard.condition.Trend;
import dev.resilience.agent.guard.stats.Histogram;
import dev.resilience.agent.observe.json.Json;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.Snapshot;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.rules.Rule;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One guard at one moment. */
public final class GuardSnapshot {
  public final Guard guard;
  public final Plan plan;
  public final Assessment assessment;
  public final Condition condition;

  /** The snapshot is null if the rule has no breaker, or is switched off. */
  public final @Nullable Snapshot breaker;

  GuardSnapshot(Guard guard) {
    this.guard = guard;
    plan = guard.plan();
    assessment = guard.monitor.assess();
    condition = assessment.condition();
    breaker = plan.breaker == null || condition == Condition.OFF ? null : plan.breaker.snapshot();
  }

  /** Among equal conditions, the one that began first leads, since it is the likelier cause. */
  static Comparator<GuardSnapshot> worstFirst() {
    return Comparator.<GuardSnapshot, Condition>comparing(row -> row.condition)
        .thenComparingLong(row -> row.condition.isTrouble() ? row.assessment.since() : 0)
        .thenComparing(row -> row.guard.name)
        .thenComparing(row -> row.guard.target);
  }

  public boolean isShadow() {
    return plan.rule.mode == Rule.Mode.SHADOW;
  }

  /** Returns the target, and marks one that is only the class of a pool that has not connected. */
  public String label() {
    return CurrentGuards.isNamedAfterPool(guard)
        ? "unknown-database-behind:" + guard.target
        : guard.target;
  }

  /** Returns for how long the trouble or the recovery has lasted. */
  public long nanos() {
    return Math.max(0, guard.environment.now() - assessment.since());
  }

  public long sinceEpochMillis() {
    return System.currentTimeMillis() - nanos() / 1_000_000;
  }

  Json json(boolean speaksForDependency) {
    Json json =
        new Json()
            .add("rule", guard.name)
            .add("target", guard.target)
            .add("label", label())
            .add("kind", plan.rule.kind.key)
            .add("mode", Counts.word(plan.rule.mode))
            .add("condition", Counts.word(condition))
            .add("state", GuardState.of(plan.rule, breaker == null ? null : breaker.state).name())
            .add("speaksForDependency", speaksForDependency);
    if (condition.isIncident()) {
      json.add("sinceEpochMillis", sinceEpochMillis())
          .add("reason", assessment.reason())
          .add("callers", callers(guard.callers.methods(), guard.callers.paths()));
    }
    if (!assessment.cause().isEmpty()) {
      json.add("lastFailure", assessment.cause());
    }
    if (assessment.stuck() > 0) {
      json.add(
          "stuck",
          new Json()
              .add("calls", assessment.stuck())
              .add("oldestSeconds", assessment.oldestNanos() / 1e9));
    }
    json.add("inFlight", guard.inFlight())
        .add("calls", Series.CALLS.total(guard.counters))
        .add("lastMinute", lastMinute())
        .add("counts", Counts.json(guard.counters))
        .add("timeline", guard.monitor.trend.conditions());
    if (isShadow()) {
      json.add("wouldHave", Counts.json(guard.wouldHave));
    }
    return withPolicies(json);
  }

  static Json callers(List<String> methods, List<String> paths) {
    return new Json().add("methods", methods).add("paths", paths);
  }

  private Json lastMinute() {
    Trend trend = guard.monitor.trend;
    Json json = new Json();
    for (Series count : Series.COUNTS) {
      json.add(Counts.word(count), trend.lastMinute(count));
    }
    long[] latencies = trend.recentLatencies(guard.environment.now());
    for (int percentile : new int[] {50, 95, 99}) {
      long nanos = Histogram.quantileNanos(latencies, percentile / 100.0);
      json.add("p" + percentile + "Millis", nanos < 0 ? Double.NaN : nanos / 1e6);
    }
    return json;
  }

  private Json withPolicies(Json json) {
    if (breaker != null && plan.breaker != null) {
      json.add("breaker", breaker(plan.breaker, breaker));
    }
    if (plan.bulkhead != null) {
      int limit = Trend.limitOf(plan);
      json.add(
          "bulkhead",
          new Json()
              .add("limit", limit == 0 ? null : limit)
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
    long now = guard.environment.now();
    Json json =
        new Json()
            .add("state", snapshot.state.name())
            .add("simulated", isShadow())
            .add("secondsInState", snapshot.nanosInState / 1e9)
            .add("failureRate", snapshot.failureRate < 0 ? Double.NaN : snapshot.failureRate)
            .add("failureRateThreshold", live.settings().failureRateThreshold)
            .add("flapping", guard.transitions.isFlapping(now))
            .add("timeline", guard.monitor.trend.breakerStates());
    if (snapshot.state != State.CLOSED) {
      json.add("outageSeconds", guard.transitions.outageNanos(now) / 1e9)
          .add("reason", assessment.whyOpen())
          .add("secondsUntilProbe", live.nanosUntilProbe() / 1e9);
    }
    return json;
  }
}

package dev.resilience.agent.observe.view;

import dev.resilience.agent.discovery.Dependencies;
import dev.resilience.agent.discovery.Dependency;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.condition.Series;
import dev.resilience.agent.guard.condition.Trend;
import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.observe.json.Json;
import dev.resilience.agent.runtime.Backlogs;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The documents of the admin server and of {@code status --json}. Any thread may ask for one. */
public final class Overview {
  public final Rulebook rulebook;
  public final RecentEvents recentEvents = new RecentEvents();
  public final RulesInForce rules = new RulesInForce();
  public final long startedEpochMillis;

  public Overview(Rulebook rulebook) {
    this.rulebook = rulebook;
    startedEpochMillis = System.currentTimeMillis() - rulebook.environment.now() / 1_000_000;
    rulebook.environment.events.listen(recentEvents);
  }

  /** The status is the process's own, so it is UP whatever the breakers say. */
  public Json health() {
    List<Json> breakers = new ArrayList<>();
    for (Guard guard : CurrentGuards.of(rulebook)) {
      Plan plan = guard.plan();
      GuardState state =
          GuardState.of(plan.rule, plan.breaker == null ? null : plan.breaker.state());
      if (state != GuardState.DISABLED) {
        breakers.add(
            new Json()
                .add("rule", guard.name)
                .add("target", guard.target)
                .add("state", state.name()));
      }
    }
    return new Json().add("status", "UP").add("circuitBreakers", breakers);
  }

  public Json guards() {
    Situation situation = new Situation(rulebook);
    Json json =
        new Json()
            .add("epochMillis", System.currentTimeMillis())
            .add("startedEpochMillis", startedEpochMillis)
            .add("uptimeSeconds", rulebook.environment.now() / 1e9)
            .add("slotSeconds", Trend.SLOT_NANOS / 1e9)
            .add("headline", situation.headline())
            .add("dependencies", situation.countOfDependencies());
    rules.addTo(json);
    return json.add("agentFaults", rulebook.environment.events.faults())
        .addEach("rules", rulebook.rules(), this::rule)
        .addEach("unguarded", Dependencies.unguarded(rulebook), Overview::unguarded)
        .addEach("guards", situation.rows, row -> row.json(situation.dependencies.contains(row)));
  }

  private static Json unguarded(Dependency dependency) {
    return new Json()
        .add("target", dependency.target)
        .add("what", dependency.what)
        .add("shadowRule", dependency.shadowRule)
        .add("callers", GuardSnapshot.callers(dependency.methods(), dependency.paths()));
  }

  private Json rule(GuardedRule active) {
    Rule rule = active.rule;
    Json json =
        new Json()
            .add("name", rule.name)
            .add("kind", rule.kind.key)
            .add("mode", Counts.word(rule.mode))
            .add("injecting", rule.injectsFaults())
            .add("matched", active.guards().stream().anyMatch(Overview::hasSeenACall));
    Backlogs.Depth queue = rulebook.environment.backlogs.byRule().get(rule.name);
    if (queue != null) {
      json.add("queued", queue.waiting).add("setAside", queue.setAside);
    }
    return rule.kind.isApplicationCode() ? json.add("woven", active.isWoven()) : json;
  }

  private static boolean hasSeenACall(Guard guard) {
    return guard.counters.attempts() + guard.counters.rejections() + guard.traffic.inFlight() > 0;
  }

  /** Returns the series for one guard's charts, or null if there is no such guard. */
  public @Nullable Json history(String rule, String target) {
    for (Guard guard : rulebook.guards()) {
      if (guard.name.equals(rule) && guard.target.equals(target)) {
        return history(guard.monitor.trend);
      }
    }
    return null;
  }

  private Json history(Trend trend) {
    Json json = new Json();
    long endedAt;
    synchronized (trend) { // No slot may end between two series.
      Series.COUNTS.forEach(count -> json.add(Counts.word(count), trend.values(count)));
      json.add("slotMillis", trend.values(Series.MILLIS))
          .add("p50Millis", trend.values(Series.P50))
          .add("p95Millis", trend.values(Series.P95))
          .add("p99Millis", trend.values(Series.P99))
          .add("failureRate", trend.values(Series.FAILURE_RATE))
          .add("simulatedFailureRate", trend.values(Series.SIMULATED_FAILURE_RATE))
          .add("failureRateThreshold", trend.values(Series.THRESHOLD))
          .add("inFlight", trend.values(Series.IN_FLIGHT))
          .add("limit", trend.values(Series.LIMIT));
      endedAt = trend.slotStartedAt();
    }
    long ageMillis = (rulebook.environment.now() - endedAt) / 1_000_000;
    return json.add("endEpochMillis", System.currentTimeMillis() - ageMillis)
        .add("slotSeconds", Trend.SLOT_NANOS / 1e9);
  }
}

package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.guard.stats.Transitions;
import dev.resilience.agent.observe.json.Json;
import dev.resilience.agent.observe.log.Lines;
import dev.resilience.agent.runtime.Backlogs;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The admin server's JSON documents, and the trends behind them. One thread uses it. */
public final class Overview {
  /** A whole history takes about 12 KB. Further guards keep only their last minute. */
  private static final int MAX_HISTORIES = HeapBudget.REPORTS.count(12_000, Integer.MAX_VALUE);

  private final Rulebook rulebook;
  private final Journal journal;
  private final Map<Guard, Trend> trends = new HashMap<>();
  private long slot;

  public Overview(Rulebook rulebook, Journal journal) {
    this.rulebook = rulebook;
    this.journal = journal;
    slot = rulebook.environment.now() / Transitions.SLOT_NANOS;
    for (Guard guard : rulebook.guards()) {
      trends.put(guard, new Trend(guard, slot == 0, trends.size() < MAX_HISTORIES));
    }
  }

  /** Call several times in each slot of the timeline. */
  public void tick() {
    long current = rulebook.environment.now() / Transitions.SLOT_NANOS;
    // After a pause of the JVM several have ended.
    for (slot = Math.max(slot, current - Transitions.SLOTS); slot < current; slot++) {
      trends.keySet().removeIf(Guard::isRetired);
      for (Guard guard : rulebook.guards()) {
        trend(guard).sample();
      }
    }
  }

  private Trend trend(Guard guard) {
    return trends.computeIfAbsent(
        guard, fresh -> new Trend(fresh, true, trends.size() < MAX_HISTORIES));
  }

  /** The status is the process's own, so it is UP whatever the breakers say. */
  public Json health() {
    List<Json> breakers = new ArrayList<>();
    for (Guard guard : rulebook.guards()) {
      Plan plan = guard.plan();
      Standing standing =
          Standing.of(plan.rule, plan.breaker == null ? null : plan.breaker.state());
      if (standing != Standing.DISABLED) {
        breakers.add(
            new Json()
                .add("rule", guard.name)
                .add("target", guard.target)
                .add("state", standing.name()));
      }
    }
    return new Json().add("status", "UP").add("circuitBreakers", breakers);
  }

  public Json guards() {
    long now = rulebook.environment.now();
    List<Row> rows = new ArrayList<>();
    for (Guard guard : rulebook.guards()) {
      rows.add(new Row(guard, trend(guard), now));
    }
    rows.sort(Row.WORST_FIRST);
    List<Json> guards = new ArrayList<>();
    rows.forEach(row -> guards.add(row.json()));
    List<Json> rules = new ArrayList<>();
    rulebook.rules().forEach(active -> rules.add(rule(active)));
    return new Json()
        .add("epochMillis", System.currentTimeMillis())
        .add("uptimeSeconds", now / 1e9)
        .add("slotSeconds", Transitions.SLOT_NANOS / 1e9)
        .add("rulesFileRejected", journal.isRulesFileRejected())
        .add("agentFaults", rulebook.environment.events.faults())
        .add("rules", rules)
        .add("guards", guards);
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

  /** Null if there is no such guard. */
  public @Nullable Json history(String rule, String target) {
    for (Guard guard : rulebook.guards()) {
      if (guard.name.equals(rule) && guard.target.equals(target)) {
        long sinceSample = rulebook.environment.now() - slot * Transitions.SLOT_NANOS;
        return trend(guard)
            .history()
            .add("endEpochMillis", Math.rint(System.currentTimeMillis() - sinceSample / 1e6))
            .add("slotSeconds", Transitions.SLOT_NANOS / 1e9);
      }
    }
    return null;
  }

  /** Oldest first. */
  public Json events() {
    List<Json> events = new ArrayList<>();
    journal.after(0).forEach((id, event) -> events.add(event(id, event)));
    return new Json().add("events", events);
  }

  public static Json event(long id, Event event) {
    return Lines.json(event).add("id", id);
  }
}

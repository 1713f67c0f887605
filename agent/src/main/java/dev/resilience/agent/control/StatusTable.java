package dev.resilience.agent.control;

import dev.resilience.agent.discovery.Dependencies;
import dev.resilience.agent.discovery.Dependency;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.Waiters.Waiter;
import dev.resilience.agent.guard.condition.Condition;
import dev.resilience.agent.guard.condition.Series;
import dev.resilience.agent.guard.condition.Trend;
import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Counters;
import dev.resilience.agent.observe.log.Lines;
import dev.resilience.agent.observe.view.Counts;
import dev.resilience.agent.observe.view.GuardSnapshot;
import dev.resilience.agent.observe.view.Situation;
import dev.resilience.agent.policy.breaker.Snapshot;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** What {@code status} prints: a row for each guard. No cell is empty, so that awk can read it. */
final class StatusTable {
  private static final String HEADINGS =
      "RULE TARGET MODE STATE FAILING SLOW CALLS FAILED PEAK/S P50 P99 IN-FLIGHT REJECTED TIMEOUTS"
          + " RETRIES FALLBACKS ATTEMPTS CONDITION";

  private static final int MAX_WAITERS_SHOWN = 10;
  private static final int MAX_UNGUARDED_SHOWN = 20;

  private final List<List<String>> rows = new ArrayList<>();

  /** These lines go below the table, where they do not disturb its columns. */
  private final List<String> notes = new ArrayList<>();

  private boolean anyShadow;

  private StatusTable() {
    rows.add(Arrays.asList(HEADINGS.split(" ", -1)));
  }

  static String of(Rulebook rulebook) {
    StatusTable table = new StatusTable();
    Situation situation = new Situation(rulebook);
    situation.dependencies.forEach(table::addTrouble);
    Map<String, List<GuardSnapshot>> byRule =
        situation.rows.stream()
            .sorted(Comparator.comparing(row -> row.guard.target))
            .collect(Collectors.groupingBy(row -> row.guard.name));
    for (GuardedRule active : rulebook.rules()) {
      List<GuardSnapshot> own = byRule.get(active.rule.name);
      if (own == null) {
        table.addIdle(active.rule);
      } else {
        own.forEach(table::add);
      }
    }
    table.addUnguarded(Dependencies.unguarded(rulebook));
    return situation.headline() + "\n\n" + table;
  }

  private void addTrouble(GuardSnapshot row) {
    if (row.condition.isIncident()) {
      notes.add(
          String.format(
              "%s: %s (%s) since %s (%s): %s%s",
              Counts.word(row.condition),
              row.guard.name,
              row.label(),
              Lines.time(row.sinceEpochMillis()),
              Durations.text(row.nanos()),
              row.assessment.reason(),
              row.guard.calledBy()));
    }
  }

  private void addUnguarded(List<Dependency> all) {
    for (Dependency dependency : all.subList(0, Math.min(all.size(), MAX_UNGUARDED_SHOWN))) {
      List<String> methods = dependency.methods();
      notes.add(
          "unguarded: "
              + dependency.target
              + (dependency.what == null ? "" : " (" + dependency.what + ")")
              + (dependency.shadowRule == null ? "" : "; only watched by " + dependency.shadowRule)
              + (methods.isEmpty() ? "" : "; called by " + String.join(", ", methods)));
    }
    if (all.size() > MAX_UNGUARDED_SHOWN) {
      notes.add(
          "unguarded: " + (all.size() - MAX_UNGUARDED_SHOWN) + " more, which 'discover' lists");
    }
  }

  private void addIdle(Rule rule) {
    List<String> row = new ArrayList<>(Collections.nCopies(rows.get(0).size(), "-"));
    row.set(0, rule.name);
    row.set(2, mode(rule));
    row.set(rows.get(0).indexOf("CALLS"), "0");
    row.set(row.size() - 1, (rule.mode == Rule.Mode.OFF ? Condition.OFF : Condition.IDLE).name());
    rows.add(row);
  }

  private void add(GuardSnapshot row) {
    Guard guard = row.guard;
    Plan plan = row.plan;
    Snapshot breaker = row.breaker;
    addWaits(guard);
    TargetTraffic seen = new TargetTraffic(guard, Verdict.values());
    rows.add(
        Arrays.asList(
            guard.name,
            Spelling.oneLine(row.label()),
            mode(plan.rule),
            plan.rule.mode == Rule.Mode.FORCED_OPEN
                ? "FORCED_OPEN"
                : breaker == null ? "-" : ofBreaker(row, breaker.state.name()),
            ofBreaker(row, percent(breaker == null ? -1 : breaker.failureRate)),
            ofBreaker(row, percent(breaker == null ? -1 : breaker.slowCallRate)),
            String.valueOf(Series.CALLS.total(guard.counters)),
            String.valueOf(seen.failed),
            String.valueOf(seen.peakPerSecond),
            TargetTraffic.time(seen.median).replace(" ", ""),
            TargetTraffic.time(seen.p99).replace(" ", ""),
            inFlight(guard, plan),
            count(guard, Counters::rejections),
            count(guard, counters -> counters.get(Count.TIMEOUTS)),
            count(guard, counters -> counters.get(Count.RETRIES)),
            count(guard, Series.FALLBACKS::total),
            String.valueOf(seen.attempts),
            row.condition.name()));
  }

  /** Puts what a shadow's breaker has found in brackets, unless that is nothing. */
  private String ofBreaker(GuardSnapshot row, String cell) {
    boolean isSimulated = row.isShadow() && !Arrays.asList("CLOSED", "0%", "-").contains(cell);
    anyShadow |= isSimulated;
    return isSimulated ? "(" + cell + ")" : cell;
  }

  private void addWaits(Guard guard) {
    List<Waiter> waiters = guard.waiters.list();
    String prefix = "waiting: " + guard + ": ";
    for (Waiter waiter : waiters.subList(0, Math.min(waiters.size(), MAX_WAITERS_SHOWN))) {
      String time = Durations.text(guard.environment.now() - waiter.since);
      notes.add(prefix + waiter + " (" + time + " so far)");
    }
    if (waiters.size() > MAX_WAITERS_SHOWN) {
      notes.add(prefix + (waiters.size() - MAX_WAITERS_SHOWN) + " more");
    }
  }

  private static String inFlight(Guard guard, Plan plan) {
    if (plan.bulkhead == null) {
      return String.valueOf(guard.inFlight());
    }
    int limit = Trend.limitOf(plan);
    return guard.inFlight() + "/" + (limit == 0 ? "auto" : String.valueOf(limit));
  }

  private static String mode(Rule rule) {
    return Spelling.of(rule.mode) + (rule.injectsFaults() ? "+inject" : "");
  }

  private static String percent(double rate) {
    return rate < 0 ? "-" : Math.round(rate) + "%";
  }

  private String count(Guard guard, ToLongFunction<Counters> read) {
    long wouldHave = read.applyAsLong(guard.wouldHave);
    anyShadow |= wouldHave > 0;
    return read.applyAsLong(guard.counters) + (wouldHave > 0 ? "(" + wouldHave + ")" : "");
  }

  @Override
  public String toString() {
    List<String> lines = Columns.align(rows);
    if (anyShadow) {
      lines.add("(n): what shadow mode would have done");
    }
    notes.forEach(note -> lines.add(Spelling.oneLine(note)));
    return String.join("\n", lines) + "\n";
  }
}

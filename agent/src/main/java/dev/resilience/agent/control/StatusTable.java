package dev.resilience.agent.control;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.Waiters.Waiter;
import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Counters;
import dev.resilience.agent.observe.view.Counts;
import dev.resilience.agent.policy.breaker.Snapshot;
import dev.resilience.agent.policy.bulkhead.AdaptiveLimit;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/** What {@code status} prints: a row for each guard. No cell is empty, so that awk can read it. */
final class StatusTable {
  private static final String HEADINGS =
      "RULE TARGET MODE STATE FAILING SLOW CALLS FAILED PEAK/S P50 P99 IN-FLIGHT REJECTED TIMEOUTS"
          + " RETRIES FALLBACKS";

  private static final int MAX_WAITERS_SHOWN = 10;

  private final List<List<String>> rows = new ArrayList<>();
  private final List<String> waits = new ArrayList<>();
  private boolean anyShadow;

  private StatusTable() {
    rows.add(Arrays.asList(HEADINGS.split(" ", -1)));
  }

  static String of(Rulebook rulebook) {
    StatusTable table = new StatusTable();
    for (GuardedRule active : rulebook.rules()) {
      List<Guard> guards = new ArrayList<>(active.guards());
      guards.sort(Comparator.comparing(guard -> guard.target));
      guards.forEach(table::add);
      if (guards.isEmpty()) {
        table.addIdle(active.rule);
      }
    }
    return table.toString();
  }

  private void addIdle(Rule rule) {
    List<String> row = new ArrayList<>(Collections.nCopies(rows.get(0).size(), "-"));
    row.set(0, rule.name);
    row.set(2, mode(rule));
    row.set(rows.get(0).indexOf("CALLS"), "0");
    rows.add(row);
  }

  private void add(Guard guard) {
    addWaits(guard);
    Plan plan = guard.plan();
    Snapshot breaker = plan.breaker == null ? null : plan.breaker.snapshot();
    Seen seen = new Seen(guard, Verdict.values());
    rows.add(
        Arrays.asList(
            guard.name,
            Spelling.oneLine(guard.target),
            mode(plan.rule),
            plan.rule.mode == Rule.Mode.FORCED_OPEN
                ? "FORCED_OPEN"
                : breaker == null ? "-" : breaker.state.name(),
            percent(breaker == null ? -1 : breaker.failureRate),
            percent(breaker == null ? -1 : breaker.slowCallRate),
            String.valueOf(seen.attempts),
            String.valueOf(seen.failed),
            String.valueOf(seen.peakPerSecond),
            Seen.time(seen.median).replace(" ", ""),
            Seen.time(seen.p99).replace(" ", ""),
            inFlight(guard, plan),
            count(guard, Counters::rejections),
            count(guard, counters -> counters.get(Count.TIMEOUTS)),
            count(guard, counters -> counters.get(Count.RETRIES)),
            count(guard, Counts::fallbacks)));
  }

  /** The lines go below the table, where they do not disturb its columns. */
  private void addWaits(Guard guard) {
    List<Waiter> waiters = guard.waiters.list();
    String prefix = "waiting: " + guard + ": ";
    for (Waiter waiter : waiters.subList(0, Math.min(waiters.size(), MAX_WAITERS_SHOWN))) {
      String time = Durations.text(guard.environment.now() - waiter.since);
      waits.add(Spelling.oneLine(prefix + waiter) + " (" + time + " so far)");
    }
    if (waiters.size() > MAX_WAITERS_SHOWN) {
      waits.add(Spelling.oneLine(prefix) + (waiters.size() - MAX_WAITERS_SHOWN) + " more");
    }
  }

  private static String inFlight(Guard guard, Plan plan) {
    if (plan.bulkhead == null) {
      return String.valueOf(guard.traffic.inFlight());
    }
    int limit = plan.bulkhead.calls.limit();
    boolean none = AdaptiveLimit.isNone(plan.rule.bulkhead, limit);
    return plan.bulkhead.inUse() + "/" + (none ? "auto" : String.valueOf(limit));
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
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    }
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        line.append(String.format("%-" + widths[column] + "s  ", row.get(column)));
      }
      text.append(line.toString().trim()).append('\n');
    }
    text.append(anyShadow ? "(n): what shadow mode would have done\n" : "");
    waits.forEach(line -> text.append(line).append('\n'));
    return text.toString();
  }
}

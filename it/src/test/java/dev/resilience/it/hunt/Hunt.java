package dev.resilience.it.hunt;

import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.judge.Breach;
import dev.resilience.it.hunt.judge.Invariant;
import dev.resilience.it.hunt.run.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Runs scenarios in batches, and keeps the counts and the failing runs. */
final class Hunt {
  /** Runs one batch, with the agent or without. */
  interface Runner {
    List<Verdict> run(List<Scenario> batch) throws Exception;
  }

  private static final int SEEDS_SHOWN = 8;

  final Tally tally = new Tally();

  private final Map<Invariant, List<Verdict>> failures =
      new TreeMap<>(Comparator.comparing(Invariant::toString));
  private int scenarios;
  private Duration took = Duration.ZERO;

  void run(List<Scenario> batch, Runner runner) throws Exception {
    long began = System.nanoTime();
    for (Verdict verdict : runner.run(batch)) {
      tally.add(verdict.history());
      for (Breach breach : verdict.breaches()) {
        failures.computeIfAbsent(breach.invariant(), unused -> new ArrayList<>()).add(verdict);
      }
    }
    scenarios += batch.size();
    took = took.plusNanos(System.nanoTime() - began);
  }

  /** One line for each invariant that was broken, with the number of scenarios and some seeds. */
  List<String> breaches() {
    return failures.entrySet().stream()
        .map(
            each ->
                "%s: broken in %d, such as seeds %s"
                    .formatted(
                        each.getKey(),
                        each.getValue().size(),
                        each.getValue().stream()
                            .map(run -> run.scenario().seed())
                            .distinct()
                            .limit(SEEDS_SHOWN)
                            .toList()))
        .toList();
  }

  /** The smallest failing run for each invariant that was broken. */
  Map<Invariant, Verdict> smallestFailures() {
    Map<Invariant, Verdict> smallest = new LinkedHashMap<>();
    Comparator<Verdict> bySize = Comparator.comparingLong(run -> Shrinker.size(run.scenario()));
    failures.forEach((invariant, runs) -> smallest.put(invariant, Collections.min(runs, bySize)));
    return smallest;
  }

  /** The evidence of every breach, one to a line. */
  List<String> evidence() {
    List<String> lines = new ArrayList<>();
    failures.forEach(
        (invariant, runs) ->
            runs.forEach(
                run ->
                    lines.add(
                        "%s | seed %d | %s"
                            .formatted(
                                invariant,
                                run.scenario().seed(),
                                run.breachOf(invariant).orElseThrow().evidence()))));
    return lines;
  }

  String progress() {
    return "%d scenarios in %d s, %d a minute; %d invariants broken"
        .formatted(
            scenarios,
            took.toSeconds(),
            scenarios * 60_000L / Math.max(1, took.toMillis()),
            failures.size());
  }
}

package dev.resilience.it.hunt;

import dev.resilience.it.hunt.generate.Cuts;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.judge.Invariant;
import dev.resilience.it.hunt.run.Rig;
import dev.resilience.it.hunt.run.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Cuts a failing scenario down for as long as it still breaks the same invariant. */
final class Shrinker {
  private static final int RUNS_A_ROUND = 120;
  private static final int MOST_COPIES = 6;

  private final Rig rig;

  Shrinker(Rig rig) {
    this.rig = rig;
  }

  /**
   * Each round tries every single cut side by side. The next one also tries together those that
   * worked, so a few rounds are enough. No round begins once the time is up.
   */
  Finding shrink(Finding finding, Duration time) throws Exception {
    long deadline = System.nanoTime() + time.toNanos();
    Verdict smallest = finding.verdict();
    List<String> promising = List.of();
    while (System.nanoTime() - deadline < 0) {
      Scenario scenario = smallest.scenario();
      List<Verdict> failing = failingAmong(candidates(scenario, promising), finding.invariant());
      if (failing.isEmpty()) {
        break;
      }
      smallest = failing.get(0);
      promising =
          failing.stream()
              .map(verdict -> verdict.scenario().cuts())
              .filter(cuts -> cuts.size() == scenario.cuts().size() + 1)
              .map(cuts -> cuts.get(cuts.size() - 1))
              .distinct()
              .toList();
    }
    return new Finding(finding.invariant(), smallest);
  }

  private static List<Scenario> candidates(Scenario scenario, List<String> promising) {
    List<Scenario> candidates = new ArrayList<>();
    Scenario together = scenario;
    for (String cut : promising) {
      if (Cuts.of(together).contains(cut)) {
        together = Cuts.apply(together, cut);
        candidates.add(together);
      }
    }
    Cuts.of(scenario).forEach(cut -> candidates.add(Cuts.apply(scenario, cut)));
    return candidates;
  }

  /** The smallest comes first. A breach may need luck with timing, so small rounds run copies. */
  private List<Verdict> failingAmong(List<Scenario> candidates, Invariant invariant)
      throws Exception {
    if (candidates.isEmpty()) {
      return List.of();
    }
    int copies = Math.max(1, Math.min(MOST_COPIES, RUNS_A_ROUND / candidates.size()));
    return rig
        .run(Collections.nCopies(copies, candidates).stream().flatMap(List::stream).toList())
        .stream()
        .filter(verdict -> verdict.breachOf(invariant).isPresent())
        .sorted(Comparator.comparingLong(verdict -> size(verdict.scenario())))
        .toList();
  }

  static long size(Scenario scenario) {
    return 2 * scenario.steps().count() + Cuts.of(scenario).size();
  }
}

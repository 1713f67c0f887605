package dev.resilience.it.hunt.run;

import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.judge.Breach;
import dev.resilience.it.hunt.judge.History;
import dev.resilience.it.hunt.judge.Invariant;
import dev.resilience.it.hunt.judge.Judge;
import java.util.List;
import java.util.Optional;

/** One run's history, and the invariants that it breaks. */
public record Verdict(History history, List<Breach> breaches) {
  static Verdict on(History history) {
    return new Verdict(history, Judge.breachesIn(history));
  }

  public Scenario scenario() {
    return history.scenario();
  }

  public Optional<Breach> breachOf(Invariant invariant) {
    return breaches.stream().filter(breach -> breach.invariant().equals(invariant)).findFirst();
  }

  boolean mayChange() {
    return breaches.stream().anyMatch(breach -> breach.invariant().mayComeTrue());
  }
}

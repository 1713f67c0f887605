package dev.resilience.it.hunt.servers;

import dev.resilience.it.hunt.generate.Scenario;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Step;
import legacy.hunt.model.Strikes;

/** Tells one run's servers which fault strikes a request. */
public final class Faults {
  private final Map<Integer, Step> steps;
  private final Strikes strikes = new Strikes();

  public Faults(Scenario scenario) {
    steps =
        Stream.concat(scenario.steps(), scenario.probes().stream().flatMap(Step::all))
            .collect(Collectors.toMap(step -> step.id, step -> step));
  }

  Step stepOf(Origin origin) {
    return steps.get(origin.step());
  }

  Fault next(Origin origin) {
    return strikes.next(stepOf(origin));
  }

  public void end() {
    strikes.end();
  }
}

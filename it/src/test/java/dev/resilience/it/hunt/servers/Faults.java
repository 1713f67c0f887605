package dev.resilience.it.hunt.servers;

import java.util.Map;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Step;
import legacy.hunt.model.Strikes;

/** Tells one run's servers which fault strikes a request. */
public final class Faults {
  private final Map<Integer, Step> steps;
  private final Strikes strikes = new Strikes();

  public Faults(Map<Integer, Step> steps) {
    this.steps = steps;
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

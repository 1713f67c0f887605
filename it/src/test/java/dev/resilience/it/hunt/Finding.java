package dev.resilience.it.hunt;

import dev.resilience.it.hunt.generate.Listing;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.judge.Invariant;
import dev.resilience.it.hunt.run.Verdict;
import dev.resilience.it.hunt.servers.Origin;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import legacy.hunt.model.Area;
import legacy.hunt.model.Kind;

/** A breach as the hunt prints it: what went wrong, in which scenario, and how to repeat that. */
record Finding(Invariant invariant, Verdict verdict) {
  private static final int MOST_EXECUTIONS = 80;

  @Override
  public String toString() {
    Scenario scenario = verdict.scenario();
    String told =
        verdict
            .history()
            .executions()
            .all()
            .filter(each -> each.step < Scenario.FIRST_PROBE && each.kind != Kind.WORKER)
            .limit(MOST_EXECUTIONS)
            .map(
                each ->
                    each
                        + (each.hasEnded()
                            ? " after " + (each.endedMillis - each.beganMillis) + " ms"
                            : ""))
            .collect(Collectors.joining("\n"));
    return """
        BROKEN in seed %d, %s
          %s
        the scenario:
        %swhat callers were told:
        %swhat the servers stored, by step: %s
        to repeat it:
          mvn -q -pl it -am verify -Dit.test=HuntIT -Dhunt.seed=%d%s%s
        """
        .formatted(
            scenario.seed(),
            invariant,
            verdict.breachOf(invariant).orElseThrow().evidence(),
            Listing.of(scenario).indent(2),
            told.indent(2),
            stored(),
            scenario.seed(),
            scenario.cuts().isEmpty() ? "" : " -Dhunt.cuts=" + String.join(",", scenario.cuts()),
            HuntOptions.JAR == null ? "" : " -Dhunt.jar=" + HuntOptions.JAR);
  }

  private Map<Area, List<Integer>> stored() {
    Map<Area, List<Integer>> steps = new EnumMap<>(Area.class);
    verdict
        .history()
        .records()
        .forEach((area, records) -> steps.put(area, Origin.stepsOf(records.effects())));
    return steps;
  }
}

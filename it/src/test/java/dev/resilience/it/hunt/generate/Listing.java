package dev.resilience.it.hunt.generate;

import java.util.ArrayList;
import java.util.List;
import legacy.hunt.model.Area;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Step;

/** Writes a scenario out for a person to read. */
public final class Listing {
  private Listing() {}

  public static String of(Scenario scenario) {
    Setup setup = scenario.setup();
    List<String> lines = new ArrayList<>();
    if (scenario.uses(Area.SQL)) {
      lines.add(
          "database: %s, pool %s of %d, transactions %s"
              .formatted(setup.database, setup.pool, setup.poolSize, setup.demarcation));
    }
    if (scenario.uses(Area.HTTP)) {
      lines.add("HTTP client: " + setup.http);
    }
    if (scenario.uses(Area.JMS)) {
      lines.add("listener: " + setup.container);
    }
    if (scenario.uses(Area.STORE)) {
      lines.add("store: " + setup.store);
    }
    if (scenario.disturbance() != Disturbance.NONE) {
      lines.add("meanwhile: " + scenario.disturbance());
    }
    scenario.roots().forEach(root -> add(root, setup, "", lines));
    for (Rule rule : scenario.rules()) {
      lines.add(rule.yaml(""));
      if (scenario.disturbance() == Disturbance.RELOAD) {
        lines.add("  reloaded: " + rule.afterReload().map(next -> next.yaml("")).orElse("removed"));
      }
    }
    return String.join("\n", lines);
  }

  private static void add(Step step, Setup setup, String indent, List<String> lines) {
    String subject =
        switch (step.kind) {
          case CALL -> " service" + step.number + " (" + setup.services.get(step.number) + ")";
          case CLOSE -> " service" + step.number;
          case WORKER, GET, LOCK_ROW -> " " + step.number;
          default -> "";
        };
    String fault = step.fault == Fault.NONE ? "" : "  <- " + step.fault + " x" + step.times;
    if (step.kind.area == Area.SQL
        && step.number > 0
        && !fault.isEmpty()
        && step.fault != Fault.SLOW) {
      fault += ", " + step.number + " message(s) later";
    }
    lines.add("%3d %s%s%s%s".formatted(step.id, indent, step.kind, subject, fault));
    step.body.forEach(inner -> add(inner, setup, indent + "  ", lines));
  }
}

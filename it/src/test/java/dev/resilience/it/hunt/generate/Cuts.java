package dev.resilience.it.hunt.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Step;

/**
 * The ways to make a scenario smaller. Each has a name, so that a command can repeat it, and each
 * leaves the application correct and its rules' declarations true.
 *
 * <p>{@code 7} removes step 7, {@code 7.shell} puts its body in its place and {@code 7.fault}
 * removes its fault. {@code web} removes that rule, and {@code web.retry} one of its sections.
 */
public final class Cuts {
  private static final String SHELL = ".shell";
  private static final String FAULT = ".fault";

  private Cuts() {}

  public static List<String> of(Scenario scenario) {
    List<String> cuts = new ArrayList<>();
    scenario.steps().forEach(step -> addCutsOf(step, scenario, cuts));
    for (Rule rule : scenario.rules()) {
      cuts.add(rule.name());
      Stream.concat(rule.settings().keySet().stream(), rule.reloaded().keySet().stream())
          .map(Rule::sectionOf)
          .filter(section -> !section.equals("mode"))
          .distinct()
          .forEach(section -> cuts.add(rule.name() + "." + section));
    }
    return cuts;
  }

  public static Scenario apply(Scenario whole, List<String> cuts) {
    Scenario rest = whole;
    for (String cut : cuts) {
      rest = apply(rest, cut);
    }
    return rest;
  }

  public static Scenario apply(Scenario scenario, String cut) {
    List<Rule> rules =
        scenario.rules().stream()
            .filter(rule -> !rule.name().equals(cut))
            .map(
                rule ->
                    rule.keeping(e -> !cut.equals(rule.name() + "." + Rule.sectionOf(e.getKey()))))
            .toList();
    return new Scenario(
        scenario.seed(),
        scenario.strictness(),
        scenario.setup(),
        apply(scenario.roots(), cut),
        rules,
        Stream.concat(scenario.cuts().stream(), Stream.of(cut)).toList());
  }

  private static void addCutsOf(Step step, Scenario scenario, List<String> cuts) {
    // Messages need their listener.
    if (step.kind != Kind.LISTENER || !scenario.has(Kind.SEND)) {
      cuts.add(String.valueOf(step.id));
    }
    if (!step.body.isEmpty() && !scenario.roots().contains(step)) {
      cuts.add(step.id + SHELL);
    }
    if (step.fault != Fault.NONE) {
      cuts.add(step.id + FAULT);
    }
  }

  private static List<Step> apply(List<Step> steps, String cut) {
    List<Step> rest = new ArrayList<>();
    for (Step step : steps) {
      if (cut.equals(step.id + SHELL)) {
        rest.addAll(step.body);
      } else if (cut.equals(step.id + FAULT)) {
        rest.add(step.withFault(Fault.NONE, 0));
      } else if (!cut.equals(String.valueOf(step.id))) {
        rest.add(step.withBody(apply(step.body, cut)));
      }
    }
    return rest;
  }
}

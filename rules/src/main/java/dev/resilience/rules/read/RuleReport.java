package dev.resilience.rules.read;

import dev.resilience.rules.kind.Report;
import dev.resilience.rules.schema.Setting;

/** Files what a kind's checks find at one place in a rule. */
final class RuleReport implements Report {
  private final Problems problems;
  private final Block rule;
  private final Place place;

  RuleReport(Problems problems, Block rule, Place place) {
    this.problems = problems;
    this.rule = rule;
    this.place = place;
  }

  @Override
  public void error(String message) {
    problems.error(place, message);
  }

  @Override
  public void warn(String message) {
    problems.warn(place, message);
  }

  @Override
  public Report at(Setting<?> setting) {
    return new RuleReport(problems, rule, rule.placeOf(setting));
  }
}

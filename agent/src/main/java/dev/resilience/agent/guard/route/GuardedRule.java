package dev.resilience.agent.guard.route;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.rules.Rule;
import java.util.Collection;

/** A rule of the file in force, with the guards that it has had since it first appeared. */
public final class GuardedRule extends ActiveRule {
  final Guards guards;

  GuardedRule(Rule rule, int position, Guards guards) {
    super(rule, position);
    this.guards = guards;
  }

  @Override
  public Guard guardFor(String target) {
    return guards.get(rule.per == Rule.Per.TARGET ? target : "");
  }

  public Collection<Guard> guards() {
    return guards.all();
  }

  @Override
  public boolean hasGuards() {
    return !guards().isEmpty();
  }

  @Override
  public boolean isWoven() {
    return guards.woven;
  }

  @Override
  public void markWoven() {
    guards.woven = true;
  }
}

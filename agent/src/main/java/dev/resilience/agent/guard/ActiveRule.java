package dev.resilience.agent.guard;

import dev.resilience.rules.Rule;
import java.util.Collection;

/** A rule of the file in force, with the guards that it has had since it first appeared. */
public final class ActiveRule {
  public final Rule rule;

  /** Its place in the file; the first match wins. */
  public final int position;

  final Guards guards;

  ActiveRule(Rule rule, int position, Guards guards) {
    this.rule = rule;
    this.position = position;
    this.guards = guards;
  }

  public Guard guardFor(String target) {
    return guards.get(rule.per == Rule.Per.TARGET ? target : "");
  }

  public Collection<Guard> guards() {
    return guards.all();
  }

  /** Whether a class has been woven for this {@code method} rule. */
  public boolean isWoven() {
    return guards.woven;
  }

  public void markWoven() {
    guards.woven = true;
  }

  /** Whether it can cut a call short. */
  public boolean stopsCalls() {
    // A breaker that watches for hangs may stop an HTTP read that is its probe.
    boolean stopsProbes =
        rule.kind == Rule.Kind.HTTP
            && rule.circuitBreaker != null
            && rule.circuitBreaker.waitDurationInOpenState == null
            && rule.circuitBreaker.slowCallDurationThreshold != null;
    return rule.mode == Rule.Mode.ENFORCE
        && (rule.timeout != null || rule.idleTimeout != null || stopsProbes);
  }
}

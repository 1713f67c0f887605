package dev.resilience.agent.spi;

import dev.resilience.rules.Rule;

/** A rule of the file in force. */
public abstract class ActiveRule {
  public final Rule rule;

  /** The rule's place in the file. The first match wins. */
  public final int position;

  protected ActiveRule(Rule rule, int position) {
    this.rule = rule;
    this.position = position;
  }

  public abstract GuardView guardFor(String target);

  /** Whether any call has come to the rule since it first appeared. */
  public abstract boolean hasGuards();

  /** Notes that a class has been woven for the rule, which names classes of the application. */
  public abstract void markWoven();

  /** Whether a class has been woven for the rule. */
  public abstract boolean isWoven();

  /** Whether it can cut a call short. */
  public boolean stopsCalls() {
    // A breaker that watches for hangs may stop an HTTP read that is its probe.
    boolean stopsProbes =
        rule.kind.mayStopProbes()
            && rule.circuitBreaker != null
            && rule.circuitBreaker.waitDurationInOpenState == null
            && rule.circuitBreaker.slowCallDurationThreshold != null;
    return rule.mode == Rule.Mode.ENFORCE
        && (rule.timeout != null || rule.idleTimeout != null || stopsProbes);
  }
}

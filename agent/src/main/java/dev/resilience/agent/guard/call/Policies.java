package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Plan;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.List;

/** The policies of one plan, in the order in which a call meets them. */
public final class Policies {
  /** These decide whether an attempt is let in. */
  final Policy[] beforeAttempt;

  /** These act once the attempt's time has begun to run, before its work does. */
  final Policy[] inAttempt;

  /** These may ask for another attempt, after one that was not plainly healthy. */
  final Policy[] afterAttempt;

  /** Leaves out, for a shadow rule, the policies that would do more than decide. */
  public Policies(Plan plan) {
    Rule rule = plan.rule;
    List<Policy> list = new ArrayList<>();
    if (plan.hasFallback && plan.isEnforced()) {
      list.add(new DiversionPolicy());
    }
    if (rule.mode == Rule.Mode.FORCED_OPEN) {
      list.add(new ForcedOpenPolicy());
    }
    if (plan.shedding != null) {
      list.add(new SheddingPolicy(plan.shedding));
    }
    if (plan.breaker != null) {
      list.add(new BreakerPolicy(plan.breaker));
    }
    if (plan.limiter != null) {
      list.add(new RateLimitPolicy(plan.limiter));
    }
    if (plan.bulkhead != null) {
      list.add(new BulkheadPolicy());
    }
    beforeAttempt = drain(list);

    if (rule.inject != null && plan.isEnforced()) {
      list.add(new InjectionPolicy(rule.inject));
    }
    inAttempt = drain(list);

    if (plan.isEnforced()) {
      list.add(new WaitingPolicy());
    }
    if (rule.retry != null) {
      list.add(new RetryPolicy(rule.retry));
    }
    afterAttempt = drain(list);
  }

  private static Policy[] drain(List<Policy> list) {
    Policy[] policies = list.toArray(new Policy[0]);
    list.clear();
    return policies;
  }
}

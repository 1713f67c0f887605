package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Plan;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The policies of one plan, in the order in which a call meets them. They form three linked lists,
 * and each field holds the first of one.
 */
public final class Policies {
  /** These decide whether an attempt is let in. */
  final @Nullable Policy beforeAttempt;

  /** These act once the attempt's time has begun to run, before its work does. */
  final @Nullable Policy inAttempt;

  /** These may ask for another attempt, after one that was not plainly healthy. */
  final @Nullable Policy afterAttempt;

  /** A call that waits for a permit goes on here. */
  final Policy bulkhead = new BulkheadPolicy();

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
      list.add(bulkhead);
    }
    beforeAttempt = link(list);

    if (rule.inject != null && plan.isEnforced()) {
      list.add(new InjectionPolicy(rule.inject));
    }
    inAttempt = link(list);

    if (plan.isEnforced()) {
      list.add(new WaitingPolicy());
    }
    if (rule.retry != null) {
      list.add(new RetryPolicy(rule.retry));
    }
    afterAttempt = link(list);
  }

  /** Empties the list, and returns its first policy, linked to the others. */
  private static @Nullable Policy link(List<Policy> list) {
    Policy first = null;
    while (!list.isEmpty()) {
      Policy last = list.remove(list.size() - 1);
      last.next = first;
      first = last;
    }
    return first;
  }
}

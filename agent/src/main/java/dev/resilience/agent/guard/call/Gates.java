package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.rules.Rule;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What may turn a call away before its breaker is asked. Most rules have none of it. */
final class Gates {
  private Gates() {}

  /** Whether {@link #refusal} has anything to decide. */
  static boolean apply(Call call) {
    return call.plan.gated || call.guard.recovery.rampUp.isUnderWay();
  }

  /** Counts the rejection and gives its reason, or null if the call may go on. */
  static @Nullable String refusal(Call call, Admitter admitter) {
    Plan plan = call.plan();
    Guard guard = call.guard();
    if (plan.rule.mode == Rule.Mode.FORCED_OPEN) {
      admitter.countRejection(Count.REJECTED_OPEN);
      return "circuit is forced open";
    }
    if (plan.shedding != null && !isAmong(plan.shedding.offer())) {
      admitter.countRejection(Count.REJECTED_SHED);
      return "the process is short of CPU";
    }
    CircuitBreaker breaker = plan.breaker;
    if (plan.healthCheck != null
        && breaker != null
        && breaker.state() != State.CLOSED
        && guard.recovery.healthCheck(plan) != null) {
      admitter.countRejection(Count.REJECTED_OPEN);
      return "circuit is open, next health check in " + Durations.text(breaker.nanosUntilProbe());
    }
    if (!call.getsConnection() && !isAmong(guard.recovery.admittedShare(plan))) {
      admitter.countRejection(Count.REJECTED_RAMP_UP);
      return "circuit has just closed, and is ramping up";
    }
    return null;
  }

  private static boolean isAmong(double share) {
    return share >= 1 || ThreadLocalRandom.current().nextDouble() < share;
  }
}

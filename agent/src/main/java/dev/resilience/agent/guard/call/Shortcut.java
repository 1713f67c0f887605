package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * The short way through a guard, which nearly every call takes: the circuit is closed, a permit is
 * free, and the first attempt is answered well and in time. Each half has the same effect as the
 * {@link Call}'s steps would have. In any other case it changes nothing and returns false, and the
 * driver takes those steps.
 */
public final class Shortcut {
  private Shortcut() {}

  /** Does what {@link Call#admit} does for a call that has just begun, if that is to run it. */
  public static boolean admit(Call call) {
    Plan plan = call.plan;
    Guard guard = call.guard;
    Operation operation = call.operation;
    if (!plan.allowsShortcut
        || (call.admission != Admission.ORDINARY && call.admission != Admission.UNDER_WAY)
        || operation.isMultiPart
        || guard.waiters.isCallOfWorkHandedBack()) {
      return false;
    }
    // Asking whether to divert may read a disk, so it comes before the ticket is taken.
    if (plan.hasFallback
        && (!guard.isCircuitClosed()
            || Operations.answers(operation).reasonToDivert(call) != null)) {
      return false;
    }
    Ticket ticket = plan.breaker == null ? null : plan.breaker.admitIfClosed();
    if (plan.breaker != null && (ticket == null || guard.recovery.isRampingUp())) {
      return false;
    }
    Bulkhead bulkhead = call.permitHeldOutside ? null : plan.permits;
    if (bulkhead != null) {
      if (!bulkhead.tryAcquire()) {
        return false;
      }
      call.attempt.take(bulkhead);
    }
    call.attempt.take(ticket);
    call.attempt.start(guard, plan, call.outerDeadline);
    return true;
  }

  /** Does what {@link Call#outcome} does for an attempt that {@link #admit} has let in. */
  public static boolean end(Call call, @Nullable Object result) {
    if (call.isPassive()) {
      return call.attempt.endIfInTime(call.guard, call.plan);
    }
    if (call.operation.judge(call.plan.rule, result, null) != Verdict.HEALTHY
        || !call.attempt.endIfInTime(call.guard, call.plan)) {
      return false;
    }
    call.succeeded(result);
    return true;
  }
}

package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.retry.Backoff;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.rules.RetrySettings;
import java.util.concurrent.ThreadLocalRandom;

/** Decides whether a call is tried again, and after how long. */
final class Retries {
  /** The outcome is not one to retry. */
  static final long NO = -1;

  /** It is, but the call may have no more retries; nor then may the calls that it is inside. */
  static final long SPENT = -2;

  private Retries() {}

  /** The nanoseconds to wait, or a negative reason not to. */
  static long waitAfter(Call call, RetrySettings retry, long previousWait, long outerDeadline) {
    Operation operation = call.operation();
    Throwable thrown = call.thrown();
    if (!operation.isWorthRetrying(retry, call.verdict(), call.result(), thrown)
        || (thrown != null
            && (Causes.include(thrown, Rejected.class)
                || Causes.includeAny(thrown, retry.ignoreExceptions)))
        || Thread.currentThread().isInterrupted()
        || !operation.repeatable(call).allows(retry.idempotent)) {
      return NO;
    }
    Plan plan = call.plan();
    long retryAfter = Operations.remote(operation).retryAfterNanos(call.result(), thrown);
    if (call.attempts() >= retry.maxAttempts
        || (plan.breaker != null && plan.breaker.state() == State.OPEN)
        || retryAfter > Environment.nanos(retry.exponentialMaxWaitDuration)) {
      return SPENT;
    }
    long wait =
        Math.max(
            retryAfter,
            Backoff.nanos(retry, call.attempts(), previousWait, ThreadLocalRandom.current()));
    if (operation.admission() == Admission.INSIDE_LOCK) {
      wait = 0;
    }
    if (outerDeadline != Environment.NEVER
        && wait >= outerDeadline - call.guard().environment.now()) {
      return NO;
    }
    return drawOnBudget(call) ? wait : SPENT;
  }

  /** Whether a call that has failed could run again without repeating an effect. */
  static boolean isSafe(Call call) {
    RetrySettings retry = call.plan().rule.retry;
    return call.operation().repeatable(call).allows(retry != null && retry.idempotent);
  }

  /** Takes one retry or hedge from the guard's budget, if it has one left. */
  static boolean drawOnBudget(Call call) {
    Plan plan = call.plan();
    Double percent = Plan.budgetPercent(plan.rule);
    if (plan.budget == null || percent == null || plan.budget.tryRetry(percent)) {
      return true;
    }
    call.count(Count.RETRIES_OVER_BUDGET);
    return false;
  }
}

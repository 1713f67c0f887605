package dev.resilience.agent.guard;

import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.retry.Backoff;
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
        || !operation.mayRepeat(call, retry.idempotent)) {
      return NO;
    }
    Plan plan = call.plan();
    long retryAfter = operation.retryAfterNanos(call.result(), thrown);
    if (call.attempts() >= retry.maxAttempts
        || (plan.breaker != null && plan.breaker.state() == State.OPEN)
        || retryAfter > Environment.nanos(retry.exponentialMaxWaitDuration)) {
      return SPENT;
    }
    long wait =
        Math.max(
            retryAfter,
            Backoff.nanos(retry, call.attempts(), previousWait, ThreadLocalRandom.current()));
    if (operation.admission() == Operation.Admission.INSIDE_LOCK) {
      wait = 0;
    }
    if (outerDeadline != Environment.NEVER
        && wait >= outerDeadline - call.guard().environment.now()) {
      return NO;
    }
    if (plan.budget != null && retry.budget != null && !plan.budget.tryRetry(retry.budget)) {
      call.count(Count.RETRIES_OVER_BUDGET);
      return SPENT;
    }
    return wait;
  }
}

package dev.resilience.agent.guard.call;

import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.retry.Backoff;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.RetrySettings;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Decides whether a call is tried again, and after how long. */
final class RetryPolicy extends Policy {
  private final RetrySettings retry;

  RetryPolicy(RetrySettings retry) {
    this.retry = retry;
  }

  @Override
  @Nullable Step apply(Call call) {
    if (call.verdict() == Verdict.IGNORED || !call.mayRunAgain()) {
      return null;
    }
    RemoteCall remote = Operations.remote(call.operation);
    call.attempts += remote.ownResends();
    if (!isToBeRetried(call)) {
      return null;
    }
    long retryAfter = remote.retryAfterNanos(call.result(), call.thrown());
    CircuitBreaker breaker = call.plan.breaker;
    if (call.attempts >= retry.maxAttempts
        || (breaker != null && breaker.state() == State.OPEN && !waitsForCircuit(call))
        || retryAfter > Environment.nanos(retry.exponentialMaxWaitDuration)) {
      call.spentRetries = true;
      return null;
    }
    long wait =
        call.admission == Admission.INSIDE_LOCK
            ? 0
            : Math.max(
                retryAfter,
                Backoff.nanos(
                    retry, call.attempts, call.retryWaitNanos, ThreadLocalRandom.current()));
    if (call.outerDeadline != Environment.NEVER
        && wait >= call.outerDeadline - call.guard.environment.now()) {
      return null;
    }
    if (!call.drawOnBudget()) {
      call.spentRetries = true;
      return null;
    }
    call.retryWaitNanos = wait;
    return call.admitter.againAfter(wait);
  }

  /** Under {@code waitWhileOpen}, a call keeps its retries when the circuit opens between them. */
  private static boolean waitsForCircuit(Call call) {
    AdmissionWait wait = call.admitter.admissionWait();
    return wait != null && wait.outlastsOpening();
  }

  private boolean isToBeRetried(Call call) {
    Throwable thrown = call.thrown();
    return call.operation.isWorthRetrying(retry, call.verdict(), call.result(), thrown)
        && (thrown == null
            || !(Causes.include(thrown, Rejected.class)
                || Causes.includeAny(thrown, retry.ignoreExceptions)))
        && !Thread.currentThread().isInterrupted()
        && call.operation.repeatable(call).allows(retry.idempotent);
  }
}

package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.OpenStream;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * Tells a guard what the outcome of a call's attempt says about the target, and ends the attempt.
 */
final class AttemptReports {
  private AttemptReports() {}

  /** Borrowing a pooled connection does not reach the target, so it is no sign of health. */
  static void answered(Call call, Verdict verdict) {
    boolean isEvidence = call.admission != Admission.BORROW;
    if (isEvidence) {
      call.attempt.wasAnswered(call.guard, call.plan);
    }
    if (verdict == Verdict.HEALTHY) {
      tellOfLoad(call);
    }
    call.attempt.end(call.guard, verdict, null, isEvidence);
  }

  /** A cancel that shows a hang counts against the target, but gets no retry and no fallback. */
  static void troubled(
      Call call, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    Operation operation = call.operation;
    if (verdict == Verdict.FAILURE) {
      // A drill's delay does not excuse the target's own failure.
      call.attempt.isDrilled &= call.isReplaced();
      failed(call, operation.describe(result, thrown), Causes.include(thrown, TimedOut.class));
    } else if (operation.wasAnsweredByClient(result, thrown)) {
      call.attempt.end(call.guard, verdict, null, false);
    } else if (thrown == null || !operation.wasCancelled(call.plan.rule, thrown)) {
      answered(call, verdict);
    } else if (call.admission != Admission.STREAM
        && call.attempt.wasCancelledInHang(call.guard, call.plan)) {
      failed(call, "no answer before its caller gave up", true);
    } else {
      call.attempt.end(call.guard, verdict, null, false);
    }
  }

  static void failed(Call call, String what, boolean ranOutOfTime) {
    noteFailure(call, ranOutOfTime);
    call.attempt.end(call.guard, Verdict.FAILURE, what, true);
  }

  /** Passes on what the policies want to know of a failure before it is recorded. */
  static void noteFailure(Call call, boolean ranOutOfTime) {
    Plan plan = call.plan;
    RemoteCall remote = Operations.remote(call.operation);
    if (ranOutOfTime) {
      tellOfLoad(call);
    }
    if (plan.breaker != null) {
      call.attempt.retryAfter(remote.retryAfterNanos(call.result(), call.thrown()));
    }
    if (plan.healthCheck != null) {
      call.guard.recovery.failedAt(remote.addressOf(plan.healthCheck.toString()));
    }
  }

  private static void tellOfLoad(Call call) {
    if (call.plan.adaptive != null) {
      call.attempt.tellOfLoad(call.attempt.now(call.guard));
    }
  }

  /**
   * A stream keeps its permit until it ends, and a failure after its first answer counts by itself.
   */
  static void followStream(Call call, OpenStream stream) {
    Guard guard = call.guard;
    Rule rule = call.plan.rule;
    Operation operation = call.operation;
    Runnable permit = call.attempt.keepPermit();
    stream.onEnd(
        failure -> {
          permit.run();
          if (failure != null && operation.judge(rule, null, failure) == Verdict.FAILURE) {
            guard.counters.add(Count.FAILED);
            guard.recordLateFailure(operation.describe(null, failure));
          }
        });
  }
}

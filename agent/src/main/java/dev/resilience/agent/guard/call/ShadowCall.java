package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.call.AdmissionWait.Decision;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.agent.spi.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * A call under a shadow rule. It takes the same steps as any other, counts them apart, and touches
 * neither the call nor its caller. Its one attempt runs whatever the policies say.
 */
public final class ShadowCall extends Call {
  public ShadowCall() {
    super(new ShadowAdmitter());
  }

  /** Counts what the rule would have done. */
  @Override
  public void count(Count count) {
    guard.wouldHave.add(count);
  }

  /** Measures an attempt that the rule would have rejected. */
  public void runAnyway() {
    attempt.start(guard, plan, Environment.NEVER);
  }

  /** The attempt would be stopped now, and would give up its permit. */
  public void wouldTimeOut() {
    count(Count.TIMEOUTS);
    AttemptReports.noteFailure(this, true);
    attempt.failEarly("timeout");
  }

  /** Ends an attempt that the rule would have rejected or stopped. */
  public void measure(@Nullable Object returned, @Nullable Throwable failure) {
    Verdict verdict = operation.judge(plan.rule, returned, failure);
    String what = verdict == Verdict.FAILURE ? operation.describe(returned, failure) : null;
    boolean isIgnoredAnswer =
        verdict == Verdict.IGNORED
            && !operation.wasAnsweredByClient(returned, failure)
            && (failure == null || !operation.wasCancelled(plan.rule, failure));
    attempt.end(guard, verdict, what, isIgnoredAnswer);
  }

  private static final class ShadowAdmitter extends Admitter {
    /** What an earlier part has left belongs to the rule that enforces. */
    @Override
    @Nullable Step resume(MultiPart part) {
      return null;
    }

    @Override
    Step againAfter(long nanos) {
      return goOnAt(null, nanos);
    }

    @Override
    Step await(@Nullable Policy policy, long nanos) {
      return goOnAt(policy, nanos);
    }

    /** A shadow cannot know how its wait would have ended, so it assumes that the permit came. */
    @Override
    @Nullable Step awaitPermit(Bulkhead bulkhead, long nanos) {
      bulkhead.forceAcquire();
      attempt.take(bulkhead);
      return null;
    }

    @Override
    Step refuse(Refusal cause, String reason) {
      AdmissionWait wait = admissionWait();
      Decision decision = wait == null ? Decision.REJECT : wait.predict(cause);
      if (wait == null && mayFollowProbe(cause)) {
        decision = Decision.WAIT;
      }
      attempt.release(call.guard);
      if (decision == Decision.REJECT) {
        return reject(cause, reason);
      }
      call.count(decision == Decision.WAIT ? Count.WAITED : Count.LET_THROUGH);
      call.turnAway(cause, reason);
      return Step.DONE; // The call would have waited or run, so it needs no fallback.
    }
  }
}

package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Bulkheads;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.HungCalls;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.StaticInitializers;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.OpenStream;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.HedgeSettings;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One call's way through a guard, as a step machine that never blocks. Blocking, async and shadow
 * drivers all run it: they ask {@link #admit}, do as the {@link Step} says, and report each {@link
 * #outcome}. One thread at a time drives it, and a thread reuses its own.
 */
@SuppressWarnings("NullAway.Init") // begin() sets what is never null.
public class Call extends CallState {
  final Attempt attempt;
  final Admitter admitter;
  Admission admission;
  long outerDeadline;
  boolean permitHeldOutside;
  long injectedDelayEnd;
  long retryWaitNanos;

  /**
   * Whether the driver calls {@link #confirmRejection} before it hands over a rejection. The stack
   * is then read once, for the exception, and not a second time to look for a static initializer.
   */
  public boolean confirmsRejection;

  private Remedies remedies;
  private int coverageStamp;

  /** Whether the call may have no more retries. Nor then may the calls that it is inside. */
  boolean spentRetries;

  /** On a snapshot: whether the attempt is a probe whose call may wait on, and so run again. */
  private boolean mayOutlastProbe;

  /** For an async call: the thread that began it. */
  private @Nullable Thread caller;

  /** Whether no attempt may run on another thread than the caller's. */
  boolean staysOnThread;

  public Call() {
    this(new Admitter());
  }

  Call(Admitter admitter) {
    this.admitter = admitter;
    this.attempt = admitter.attempt;
    admitter.call = this;
  }

  public void begin(
      Guard guard,
      Plan plan,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    if (this.operation != null) {
      clear(); // The stack overflowed as the last call was being cleared.
    }
    describe(guard, plan, operation, receiver, arguments);
    Admission way = operation.admission();
    if (admission != way) {
      admission = way;
    }
    outerDeadline = Environment.NEVER;
    permitHeldOutside = false;
    coverageStamp = guard.environment.transactionCoverage.stamp();
    retryWaitNanos = 0;
    spentRetries = false;
  }

  @Override
  public Call snapshot() {
    Call copy = new Call();
    copy.begin(guard, plan, operation, receiver, arguments);
    copy.caller = caller != null ? caller : Thread.currentThread();
    copy.attempt.deadline = attempt.deadline;
    copy.mayOutlastProbe = admitter.probing && admitter.admissionWait() != null;
    return copy;
  }

  /**
   * Is called on the caller's thread, for an async call.
   *
   * @param callerHoldsSomething whether that thread has a transaction, a lock or a connection,
   *     which an attempt of the application's code on another thread would run outside of
   */
  public void goAsync(boolean callerHoldsSomething) {
    caller = Thread.currentThread();
    staysOnThread = callerHoldsSomething;
    admitter.goAsync();
  }

  /** After {@link Step#WAIT} for an async call: whether its caller should block. */
  public boolean blocksCaller() {
    return admitter.blocksCaller();
  }

  /**
   * Is called, with the flag set, after an interrupt has ended a wait. Returns whether to ask
   * again.
   */
  public boolean putOffInterrupt() {
    AdmissionWait wait = admitter.isInjecting() ? null : admitter.admissionWait();
    return wait != null && wait.putOffInterrupt();
  }

  @Override
  public boolean mayReplaceFailure() {
    return plan.rule.retry != null || plan.hasFallback || mayOutlastProbe;
  }

  /** A call that waits takes on the new settings, unless it has begun to use the old ones' pool. */
  void followReload() {
    Plan latest = guard.plan();
    if (latest.isEnforced() && (attempts == 0 || latest.pool == plan.pool)) {
      plan = latest;
    }
  }

  @Override
  public boolean isInStaticInitializer() {
    return caller == null
        ? StaticInitializers.areRunningHere()
        : StaticInitializers.areAwaitingOn(caller);
  }

  /** Whether an attempt may begin on one of the agent's threads. */
  public boolean mayLeaveThread() {
    // Another thread would wait for the class that is being initialized, and that class for it.
    return !staysOnThread && !isInStaticInitializer();
  }

  /**
   * The thread-pool bulkhead that the attempts are to run on; null if there is none or they may
   * not.
   */
  public @Nullable Executor pool() {
    return plan.pool != null && operation.mayChangeThread() && mayLeaveThread() ? plan.pool : null;
  }

  /** Tells of the guarded calls that this one is inside. */
  public void inside(long deadline, boolean holdingSameBulkhead) {
    outerDeadline = deadline;
    permitHeldOutside = holdingSameBulkhead;
  }

  /** Asks for an attempt to be let in, at first and after each {@link Step#WAIT}. */
  public Step admit() {
    return admitter.admit();
  }

  /** On a {@link #snapshot}: lets it in as a hedge, if the guard has room for one at once. */
  public boolean admitHedge() {
    boolean admitted = admitter.admitHedge();
    if (admitted) {
      count(Count.HEDGES);
    }
    return admitted;
  }

  /** The bulkhead that this call takes a permit from. */
  public @Nullable Bulkhead bulkhead() {
    Bulkheads permits = plan.bulkhead;
    if (permits == null || permitHeldOutside || admission == Admission.INSIDE_LOCK) {
      return null;
    }
    return getsConnection() ? permits.connecting : permits.calls;
  }

  /** Whether the rule would hedge this call. Says so once if its client cannot. */
  public boolean hedges(boolean async) {
    HedgeSettings settings = plan.rule.hedge;
    if (settings == null || !operation.repeatableAtOnce(arguments()).allows(settings.idempotent)) {
      return false;
    }
    if (!async || !Operations.async(operation).runsSideBySide()) {
      warnOnce(
          "hedge has no effect on " + operation.woven + ", which cannot run two attempts at once");
      return false;
    }
    return true;
  }

  /** Takes the outcome of the hedge that won. */
  public void adopt(Call winner) {
    discardResult();
    result = winner.result;
    thrown = winner.thrown;
    verdict = winner.verdict;
    replaced = true;
    count(Count.HEDGES_WON);
  }

  /** Hands this failed call to its next part, which runs the fallbacks. */
  public void postponeFallbacks() {
    ((MultiPart) operation).pause(new PausedAttempt(guard, attempts, refusal, result, thrown()));
  }

  boolean getsConnection() {
    return admission == Admission.CONNECT || admission == Admission.BORROW;
  }

  HungCalls hanging() {
    return getsConnection() ? guard.hungConnecting : guard.hungCalls;
  }

  /** A retry that is turned away leaves the caller with the last real outcome. */
  Step refused(Refusal cause, String reason) {
    if (attempts > 0) {
      spentRetries = true;
      if (cause != Refusal.DIVERTED) {
        count(Count.RETRIES_REJECTED);
      }
      return finish(Remedies.ALL);
    }
    if (cause == Refusal.DIVERTED) {
      count(Count.DIVERTED);
    }
    turnAway(cause, reason);
    return plan.hasFallback ? Step.FALL_BACK : Step.DONE;
  }

  /** The next attempt has been let in, so the last one's outcome is no longer needed. */
  void retrying() {
    count(Count.RETRIES);
    discardResult();
    thrown = null;
    replaced = false;
  }

  Step injected(@Nullable Object answer, @Nullable Throwable fault) {
    replaced = true;
    return outcome(answer, fault, Expiry.IN_TIME, Remedies.ALL);
  }

  /** Takes over the failure of an earlier part of the call. */
  Step resumeFailed(PausedAttempt paused) {
    attempts = paused.attempts;
    refusal = paused.refusal;
    result = paused.result;
    thrown = paused.thrown;
    replaced = true;
    verdict = Verdict.FAILURE;
    return Step.FALL_BACK;
  }

  /**
   * Returns {@link Step#RUN} if a call that was turned away has to run after all.
   *
   * @param rejection what {@link #thrown} gave the driver, whose stack is the shallowest
   */
  public Step confirmRejection(@Nullable Throwable rejection) {
    return admitter.confirmRejection(rejection);
  }

  public boolean isRejectionUnconfirmed() {
    return admitter.isRejectionUnconfirmed();
  }

  /** Spares the {@link #outcome} that follows a read of the clock. */
  public void attemptEndedAt(long now) {
    attempt.endedAt = now;
  }

  /** The attempt has passed the slow threshold, and goes on. */
  public void hung() {
    guard.monitor.wasSlow(attempt.isDrilled);
    attempt.hung(plan, hanging());
  }

  /** Takes the outcome of an attempt. */
  public Step outcome(
      @Nullable Object returned, @Nullable Throwable failure, Expiry expiry, Remedies remedies) {
    if (failure == null
        && expiry != Expiry.STOPPED
        && !replaced
        && operation.isMultiPart
        && ((MultiPart) operation).continuesLater()) {
      result = returned;
      verdict = Verdict.HEALTHY;
      ((MultiPart) operation).pause(new PausedAttempt(guard, attempts, attempt));
      return Step.DONE;
    }
    record(returned, failure, expiry);
    return decide(remedies);
  }

  /** The first half of {@link #outcome}: judges the attempt, and gives back what it held. */
  public void record(@Nullable Object returned, @Nullable Throwable failure, Expiry expiry) {
    result = returned;
    if (thrown != failure) {
      thrown = failure;
    }
    if (attempt.slowAt != Environment.NEVER) {
      attempt.slowAt = latestSlowAt();
    }
    if (returned instanceof OpenStream) {
      AttemptReports.followStream(this, (OpenStream) returned);
    }
    if (expiry != Expiry.IN_TIME) {
      timedOut(expiry);
    } else {
      Verdict judged = operation.judge(plan.rule, returned, failure);
      if (verdict != judged) { // Storing a reference costs a write barrier.
        verdict = judged;
      }
      if (verdict == Verdict.HEALTHY) {
        AttemptReports.answered(this, Verdict.HEALTHY);
      } else {
        AttemptReports.troubled(this, verdict, returned, failure);
      }
    }
    attempts++;
  }

  /** Ends an attempt that was cancelled because another one has answered for the call. */
  public void recordLostRace() {
    verdict = Verdict.IGNORED;
    attempt.end(guard, verdict, null, false);
    attempts++;
  }

  /** The second half of {@link #outcome}. */
  public Step decide(Remedies allowed) {
    if (verdict == Verdict.HEALTHY && thrown == null && attempts == 1) {
      return Step.DONE;
    }
    if (Causes.include(thrown, Error.class) || mayHaveUnseenTransaction()) {
      return finish(Remedies.NONE);
    }
    remedies = allowed;
    Step step = Policy.applyFrom(plan.policies.afterAttempt, this);
    return step != null ? step : finish(allowed);
  }

  /** Whether the application's code may have changed or harmed a transaction without being seen. */
  public boolean mayHaveUnseenTransaction() {
    return operation.isApplicationCode
        && !guard.environment.transactionCoverage.hasLastedSince(coverageStamp);
  }

  /** Whether anything but the policies themselves rules out another attempt. */
  boolean mayRunAgain() {
    return remedies == Remedies.ALL && (caller == null || mayLeaveThread());
  }

  /** Takes one retry or hedge from the guard's budget, if it has one left. */
  boolean drawOnBudget() {
    boolean drawn = plan.drawOnBudget();
    if (!drawn) {
      count(Count.RETRIES_OVER_BUDGET);
    }
    return drawn;
  }

  /** A timeout always counts against the target, but a genuine late answer is still the answer. */
  private void timedOut(Expiry expiry) {
    count(Count.TIMEOUTS);
    if (Operations.isCutShort(operation, expiry, thrown)) {
      boolean isOwn = latestDeadline() != outerDeadline;
      discardResult();
      String message =
          isOwn
              ? guard.saysTimedOut(attempt.timeoutNanos(plan))
              : guard.says("stopped the call: an outer timeout passed");
      fail(
          Operations.code(operation)
              .asRuleThrows(plan.rule, Operations.timedOut(operation, message, thrown)));
      verdict = Verdict.FAILURE;
    } else {
      verdict = operation.judge(plan.rule, result, thrown);
    }
    AttemptReports.failed(this, "timeout", true);
  }

  private Step finish(Remedies remedies) {
    boolean failed = verdict == Verdict.FAILURE;
    if (failed) {
      guard.counters.add(attempts > 1 ? Count.FAILED_WITH_RETRY : Count.FAILED_WITHOUT_RETRY);
    } else if (attempts > 1) {
      guard.counters.add(Count.SUCCESSFUL_WITH_RETRY);
    }
    return failed && plan.hasFallback && remedies != Remedies.NONE && !isInStaticInitializer()
        ? Step.FALL_BACK
        : Step.DONE;
  }

  /**
   * Ends the call early, holding nothing, because its caller gave up or the agent failed. The last
   * outcome stands; with none, the call was rejected for this reason.
   */
  public void giveUp(String reason) {
    admitter.abandonWait();
    release();
    if (thrown == null && result == null && (attempts == 0 || admitter.isInjecting())) {
      turnAway(Refusal.GIVEN_UP, reason);
    }
  }

  /** Gives back whatever the call holds of its guard. */
  public void release() {
    admitter.endWait();
    admitter.stopAwaitingPermit();
    attempt.release(guard);
  }

  /** Readies the call for its next use. */
  public void clear() {
    admitter.clear();
    forget();
  }

  /** Keeps the permit for work that outlives its attempt, until the returned task is run. */
  public Runnable handOverPermit() {
    return attempt.handOverPermit();
  }

  /** Counts something that the rule did. */
  public void count(Count count) {
    guard.counters.add(count);
  }

  /** How long to wait at most, after {@link Step#WAIT}. */
  public long waitNanos() {
    return admitter.waitNanos;
  }

  /** What ends that wait early, if anything does. */
  public @Nullable CompletableFuture<Void> awaitedPermit() {
    return admitter.awaitedPermit;
  }

  @Override
  public long admittedAt() {
    return attempt.justStartedAt(guard, plan);
  }

  /** When the running attempt becomes slow. */
  public long slowAt() {
    return attempt.slowAt;
  }

  /** When the running attempt is to be stopped. */
  public long deadline() {
    return attempt.deadline;
  }

  /** The same as {@link #slowAt}, put off for as long as the request's body has kept moving. */
  public long latestSlowAt() {
    return Operations.remote(operation).putOff(attempt.slowAt, plan.slowNanos);
  }

  /** The same as {@link #deadline}, put off likewise, but never past that of an outer call. */
  public long latestDeadline() {
    long later = Operations.remote(operation).putOff(attempt.deadline, attempt.timeoutNanos(plan));
    return Math.max(attempt.deadline, Math.min(outerDeadline, later));
  }

  public boolean holds(Bulkhead bulkhead) {
    return attempt.holds(bulkhead);
  }

  public boolean hasSpentRetries() {
    return spentRetries;
  }

  @Override
  public long stopsAt() {
    return plan.timeoutNanos == Environment.NEVER ? deadline() : latestDeadline();
  }
}

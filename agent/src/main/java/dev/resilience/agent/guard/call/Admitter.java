package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.call.AdmissionWait.Decision;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.runtime.CallingThread;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.StaticInitializers;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.rules.Rule;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Takes each of a call's attempts past the {@link Policies} that come before it. It remembers where
 * a wait began, and decides whether a refusal ends in a rejection.
 */
@SuppressWarnings("NullAway.Init") // The call's constructor sets the call.
class Admitter {
  private static final long LONGEST_DEBT_NANOS = 3_600_000_000_000L;

  /** How often a call that waits for another's probe asks again. */
  private static final long PROBE_STEP_NANOS = 20_000_000;

  final Attempt attempt = new Attempt();
  Call call;
  boolean isHedge;

  /** Whether the last attempt was let in while the circuit was not closed. */
  boolean probing;

  long waitNanos;
  @Nullable CompletableFuture<Void> awaitedPermit;

  /** The policy that goes on after the present wait; null if the attempt starts over then. */
  private @Nullable Policy waitingAt;

  /** The cause of a rejection that {@link #confirmRejection} has yet to count. */
  private @Nullable Refusal unconfirmed;

  /**
   * This field is null until the call meets trouble, and after that if the call has no reason to
   * wait.
   */
  private @Nullable AdmissionWait admissionWait;

  /** Whether {@link #admissionWait} was settled on the caller's thread, for an async call. */
  private boolean isAsync;

  /** Is called on the caller's thread, for a call that may meet its trouble on another. */
  void goAsync() {
    isAsync = true;
    admissionWait = AdmissionWait.of(call, true);
  }

  /** Asks for an attempt to be let in, at first and after each {@link Step#WAIT}. */
  final Step admit() {
    if (waitingAt != null) {
      return afterWait(waitingAt);
    }
    Step resumed = call.operation.isMultiPart ? resume((MultiPart) call.operation) : null;
    if (resumed != null) {
      return resumed;
    }
    if (admissionWait != null && admissionWait.hasBegun()) {
      call.followReload();
    }
    if (call.admission == Admission.UNDER_WAY) {
      return admitAnyway(null);
    }
    if (call.admission == Admission.BUFFERED && !call.plan.rule.rejectBuffered) {
      return admitBuffered();
    }
    probing = false;
    if (call.guard.waiters.isCallOfWorkHandedBack()) {
      return reject(Refusal.CIRCUIT, "its message has been handed back, and will come again");
    }
    return passFrom(call.plan.policies.beforeAttempt);
  }

  /** Lets the call in as a hedge, if the guard has room for one at once. */
  final boolean admitHedge() {
    isHedge = true;
    boolean isClosed = call.plan.breaker == null || call.plan.breaker.state() == State.CLOSED;
    return isClosed
        && call.drawOnBudget()
        && passFrom(call.plan.policies.beforeAttempt) == Step.RUN;
  }

  private Step afterWait(Policy policy) {
    waitingAt = null;
    Step step = policy.afterWait(call);
    return step != null ? step : passFrom(policy.next);
  }

  private Step passFrom(@Nullable Policy first) {
    Step step = Policy.applyFrom(first, call);
    return step != null ? step : start();
  }

  private Step start() {
    endWait();
    if (call.attempts > 0) {
      call.retrying();
    }
    attempt.start(call.guard, call.plan, call.outerDeadline);
    if (call.admission == Admission.STREAM) {
      attempt.slowAt = Environment.NEVER;
      attempt.deadline = Environment.NEVER;
    } else if (attempt.isProbe()) {
      attempt.limitProbe(call.guard, call.plan, mayStopEarly());
    }
    Policy first = call.plan.policies.inAttempt;
    Step step = first == null ? null : Policy.applyFrom(first, call);
    return step != null ? step : Step.RUN;
  }

  /**
   * A call that may run twice at once may also be stopped at any point. The application's own code
   * is stopped only where its rule has a timeout, since nothing else prepares it for that.
   */
  private boolean mayStopEarly() {
    Rule rule = call.plan.rule;
    boolean watchesForHangs = call.plan.slowNanos != Environment.NEVER;
    return (rule.timeout != null || (watchesForHangs && !call.operation.isApplicationCode))
        && call.operation.repeatableAtOnce(call.arguments()).allowsUnder(rule);
  }

  /** How long the call may wait for a permit. */
  final long patience(long allowed) {
    if (allowed == 0
        || isHedge
        || call.staysOnThread
        || call.admission == Admission.INSIDE_LOCK
        || call.admission == Admission.STREAM) {
      return 0;
    }
    return call.outerDeadline == Environment.NEVER
        ? allowed
        : Math.max(0, Math.min(allowed, call.outerDeadline - call.guard.environment.now()));
  }

  /** Goes on where an earlier part of the call stopped. Null if it has to be let in afresh. */
  @Nullable Step resume(MultiPart part) {
    PausedAttempt paused = (PausedAttempt) part.resume();
    if (paused == null) {
      return null;
    }
    if (paused.guard != call.guard) {
      paused.release();
      return null;
    }
    if (paused.hasFailed()) {
      return call.resumeFailed(paused);
    }
    Attempt held = paused.claim();
    if (held != null) {
      call.attempts = paused.attempts;
      held.moveTo(attempt);
      probing = attempt.isProbe();
      attempt.goOn(call.guard, call.plan, call.outerDeadline);
      return Step.RUN;
    }
    // The call becomes a probe if it can, or calls that always pause for long would never close the
    // breaker.
    return call.admission == Admission.UNDER_WAY
        ? admitAnyway(call.plan.breaker == null ? null : call.plan.breaker.admit())
        : null;
  }

  /** A target that gets only buffered calls has no other probes that could close its circuit. */
  private Step admitBuffered() {
    CircuitBreaker breaker = call.plan.breaker;
    boolean mayProbe =
        !call.guard.isCircuitClosed() && call.guard.recovery.healthCheck(call.plan) == null;
    return admitAnyway(breaker != null && mayProbe ? breaker.admitWaiting() : null);
  }

  private Step admitAnyway(@Nullable Ticket given) {
    takeAnyway(given);
    attempt.start(call.guard, call.plan, call.outerDeadline);
    return Step.RUN;
  }

  private void takeAnyway(@Nullable Ticket given) {
    endWait();
    attempt.take(given != null || call.plan.breaker == null ? given : call.plan.breaker.observe());
    Bulkhead bulkhead = call.bulkhead();
    if (bulkhead != null) {
      bulkhead.forceAcquire();
      attempt.take(bulkhead);
    }
  }

  /** Starts over after a wait, for another attempt. */
  Step againAfter(long nanos) {
    Object result = call.result();
    if (result != null) {
      call.operation.keepDuringWait(result);
    }
    return waitAt(null, nanos);
  }

  /** Waits for a permit of the bulkhead. */
  @Nullable Step awaitPermit(Bulkhead bulkhead, long nanos) {
    awaitedPermit = bulkhead.enqueue();
    return waitAt(call.plan.policies.bulkhead, nanos);
  }

  /** Returns whether the permit came. */
  final boolean stopAwaitingPermit() {
    CompletableFuture<Void> awaited = awaitedPermit;
    if (awaited == null) {
      return false;
    }
    awaitedPermit = null;
    if (awaited.cancel(false)) {
      return false;
    }
    attempt.take(Objects.requireNonNull(call.bulkhead()));
    return true;
  }

  /** Waits before an attempt, and then goes on at the policy or, with none, starts over. */
  final Step waitAt(@Nullable Policy policy, long nanos) {
    if (call.attempts == 0 && call.isInStaticInitializer()) {
      stopAwaitingPermit();
      attempt.release(call.guard);
      return admitAnyway(null); // Every thread that needs the class would wait as well.
    }
    return await(policy, nanos);
  }

  /** Waits whatever the caller is in the middle of. */
  Step await(@Nullable Policy policy, long nanos) {
    PatientCaller caller = PatientCaller.current();
    if (caller != null) {
      caller.extendDeadline();
    }
    return goOnAt(policy, nanos);
  }

  final Step goOnAt(@Nullable Policy policy, long nanos) {
    waitingAt = policy;
    waitNanos = nanos;
    return Step.WAIT;
  }

  final boolean isInjecting() {
    return waitingAt instanceof InjectionPolicy;
  }

  /** Takes a policy's refusal. The call may wait or be let through, if it has a reason to. */
  Step refuse(Refusal cause, String reason) {
    AdmissionWait wait = isHedge || cause == Refusal.DIVERTED ? null : admissionWait();
    Decision decision = wait == null ? Decision.REJECT : wait.onRefusal(cause);
    if (wait != null && decision == Decision.WAIT) {
      return waitForAdmission(cause, wait.stepNanos());
    }
    endWait();
    attempt.release(call.guard);
    if (wait == null && mayFollowProbe(cause)) {
      return waitAt(null, PROBE_STEP_NANOS);
    }
    if (isHedge) {
      return Step.DONE; // A hedge that is not let in costs its caller nothing.
    }
    return decision == Decision.LET_THROUGH ? letThrough(cause) : reject(cause, reason);
  }

  /**
   * Whether the call waits briefly for the first probe after a quiet spell, and then follows it.
   */
  final boolean mayFollowProbe(Refusal cause) {
    CircuitBreaker breaker = call.plan.breaker;
    if (cause != Refusal.CIRCUIT || breaker == null || breaker.settings().waitWhileOpen != null) {
      return false;
    }
    long nanos = breaker.nanosToFollowProbe();
    return nanos > 0
        && call.plan.rule.mode != Rule.Mode.FORCED_OPEN
        && patience(nanos) == nanos
        && (isAsync || !(CallStack.current().holdsAnything() || CallingThread.isEventLoop()));
  }

  final Step reject(Refusal cause, String reason) {
    // A diverted write must not overtake the earlier ones, wherever it comes from.
    if (cause != Refusal.DIVERTED && call.attempts == 0) {
      if (call.confirmsRejection && !call.plan.hasFallback) {
        call.turnAway(cause, reason);
        unconfirmed = cause;
        return Step.DONE;
      }
      if (call.isInStaticInitializer()) {
        return admitAnyway(null);
      }
    }
    countRejection(cause);
    return call.refused(cause, reason);
  }

  final boolean isRejectionUnconfirmed() {
    return unconfirmed != null;
  }

  /** Makes a rejection final, unless its exception shows that a static initializer is running. */
  final Step confirmRejection(@Nullable Throwable rejection) {
    Refusal cause = unconfirmed;
    if (cause == null) {
      return Step.DONE;
    }
    unconfirmed = null;
    if (StaticInitializers.areRunningAt(Objects.requireNonNull(rejection))) {
      call.withdrawRejection();
      return admitAnyway(null);
    }
    countRejection(cause);
    return Step.DONE;
  }

  private void countRejection(Refusal cause) {
    if (cause != Refusal.DIVERTED) {
      call.count(Count.of(cause));
    }
    if (cause == Refusal.CIRCUIT && probing && call.plan.breaker != null) {
      call.plan.breaker.countRejection();
    }
  }

  /** A call that waits for the bulkhead keeps its rate permit, until the circuit opens. */
  private Step waitForAdmission(Refusal cause, long nanos) {
    if (cause == Refusal.BULKHEAD
        && call.plan == call.guard.plan()
        && (call.guard.isCircuitClosed() || attempt.isProbe())) {
      return Objects.requireNonNull(awaitPermit(Objects.requireNonNull(call.bulkhead()), nanos));
    }
    attempt.release(call.guard);
    return waitAt(null, nanos);
  }

  /** The call takes a rate permit that is still to come, so that the limit holds on average. */
  private Step letThrough(Refusal cause) {
    call.count(Count.LET_THROUGH);
    if (cause == Refusal.RATE_LIMIT && call.plan.limiter != null) {
      call.plan.limiter.reserve(LONGEST_DEBT_NANOS);
    }
    CircuitBreaker breaker = call.plan.breaker;
    takeAnyway(
        breaker == null || cause == Refusal.CIRCUIT
            ? null
            : BreakerPolicy.ticketFrom(breaker, call));
    probing = false; // Whatever comes of this attempt is the call's outcome.
    return start();
  }

  final @Nullable AdmissionWait admissionWait() {
    if (admissionWait == null && !isAsync) {
      admissionWait = AdmissionWait.of(call, false);
    }
    return admissionWait;
  }

  final boolean blocksCaller() {
    return admissionWait != null && admissionWait.blocksCaller();
  }

  /** The caller has given up, or has been interrupted. */
  final void abandonWait() {
    if (admissionWait != null && admissionWait.hasBegun()) {
      admissionWait.handBack();
    }
  }

  final void endWait() {
    if (admissionWait != null) {
      admissionWait.end();
    }
  }

  /** Readies this object for the next call, and lets go of the patient caller. */
  final void clear() {
    probing = false;
    if (waitingAt != null || unconfirmed != null || admissionWait != null) {
      if (admissionWait != null) {
        admissionWait.callEnded();
      }
      waitingAt = null;
      unconfirmed = null;
      admissionWait = null;
    }
  }
}

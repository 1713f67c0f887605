package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Bulkheads;
import dev.resilience.agent.guard.call.AdmissionWait.Decision;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.rules.InjectSettings;
import dev.resilience.rules.Rule;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The way in for each of a call's attempts, in the policies' fixed order: breaker, rate limiter,
 * bulkhead, injected fault. Where it has to wait, it remembers how far it got.
 */
@SuppressWarnings("NullAway.Init") // begin() sets the stage.
final class Admitter {
  /** Where {@link #admit} goes on from. */
  private enum Stage {
    BREAKER,
    BULKHEAD,
    AWAITING_PERMIT,
    INJECTING
  }

  private static final long LONGEST_DEBT_NANOS = 3_600_000_000_000L;

  private final Call call;
  private final Attempt attempt;
  private Stage stage;
  private boolean hedge;
  private long injectedDelayEnd;

  /** What the rejection that is being decided will be counted as. */
  private @Nullable Count rejectionCause;

  /** Null until the call meets trouble, and after that if the call has no reason to wait. */
  private @Nullable AdmissionWait admissionWait;

  /** Whether {@link #admissionWait} was settled on the caller's thread, for an async call. */
  private boolean isAsync;

  /** Whether the last attempt was let in while the circuit was not closed. */
  private boolean probing;

  boolean permitHeldOutside;
  long waitNanos;
  @Nullable CompletableFuture<Void> awaitedPermit;
  boolean heldBack;

  Admitter(Call call, Attempt attempt) {
    this.call = call;
    this.attempt = attempt;
  }

  void begin() {
    if (stage != Stage.BREAKER) { // Spares the write barrier.
      stage = Stage.BREAKER;
    }
    permitHeldOutside = false;
    heldBack = false;
    isAsync = false;
    probing = false;
  }

  /** Is called on the caller's thread, for a call that may meet its trouble on another. */
  void goAsync() {
    isAsync = true;
    admissionWait = AdmissionWait.of(call, true);
  }

  private @Nullable AdmissionWait admissionWait() {
    if (admissionWait == null && !isAsync) {
      admissionWait = AdmissionWait.of(call, false);
    }
    return admissionWait;
  }

  private boolean hasWaited() {
    return admissionWait != null && admissionWait.hasBegun();
  }

  boolean blocksConsumer() {
    return admissionWait != null && admissionWait.blocksConsumer();
  }

  /** Whether the running attempt is a probe whose call may wait on, and so run again. */
  boolean mayOutlastProbe() {
    return probing && !call.shadow && admissionWait() != null;
  }

  /** Takes a failed attempt. Returns whether the call goes on waiting for the circuit. */
  boolean waitsOnAfterFailure(boolean mayRunAgain) {
    AdmissionWait wait = call.shadow ? null : admissionWait();
    if (wait == null) {
      return false;
    }
    wait.attemptFailed();
    return probing && mayRunAgain && Retries.isSafe(call) && wait.outlastsFailedProbe();
  }

  /** The caller has given up, or has been interrupted. */
  void abandonWait() {
    if (admissionWait != null && admissionWait.hasBegun()) {
      admissionWait.handBack();
    }
  }

  void endWait() {
    if (admissionWait != null) {
      admissionWait.end();
    }
  }

  /** Lets go of the caller's message, which an idle thread must not keep alive. */
  void clear() {
    if (admissionWait != null) {
      admissionWait.end();
      admissionWait = null;
    }
  }

  /** Starts over after a wait, for a retry. */
  Step againAfter(long nanos) {
    return await(Stage.BREAKER, nanos);
  }

  boolean isInjecting() {
    return stage == Stage.INJECTING;
  }

  /** Asks for an attempt to be let in, at first and after each {@link Step#WAIT}. */
  Step admit() {
    if (stage == Stage.BREAKER) {
      PausedAttempt paused =
          call.shadow || !(call.operation instanceof MultiPart)
              ? null
              : (PausedAttempt) ((MultiPart) call.operation).resume();
      Step resumed = paused == null ? null : resume(paused);
      if (resumed != null) {
        return resumed;
      }
      if (hasWaited()) {
        call.followReload();
      }
      return call.admission == Admission.UNDER_WAY ? admitAnyway(null) : passBreaker();
    }
    if (stage == Stage.BULKHEAD) {
      return passBulkhead();
    }
    return stage == Stage.AWAITING_PERMIT ? collectPermit() : inject();
  }

  /** Lets it in as a hedge, if the guard has room for one at once. */
  boolean admitHedge() {
    hedge = true;
    boolean closed = call.plan.breaker == null || call.plan.breaker.state() == State.CLOSED;
    if (!closed || !Retries.drawOnBudget(call) || passBreaker() != Step.RUN) {
      return false;
    }
    call.count(Count.HEDGES);
    return true;
  }

  /** Has the rejection that follows counted under this cause, unless the call is spared it. */
  void countRejection(Count cause) {
    rejectionCause = cause;
  }

  /** Goes on where an earlier part of the call stopped. Null if it has to be let in afresh. */
  private @Nullable Step resume(PausedAttempt paused) {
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
    // As a probe if it can be, or calls that always pause for long would never close the breaker.
    return call.admission == Admission.UNDER_WAY
        ? admitAnyway(call.plan.breaker == null ? null : call.plan.breaker.admit())
        : null;
  }

  private Step admitAnyway(@Nullable Ticket given) {
    takeAnyway(given);
    attempt.start(call.guard, call.plan, call.outerDeadline);
    return Step.RUN;
  }

  private void takeAnyway(@Nullable Ticket given) {
    endWait();
    attempt.take(given != null || call.plan.breaker == null ? given : call.plan.breaker.observe());
    Bulkhead bulkhead = bulkhead();
    if (bulkhead != null) {
      bulkhead.forceAcquire();
      attempt.take(bulkhead);
    }
  }

  private Step passBreaker() {
    probing = false;
    if (call.plan.hasFallback && call.attempts == 0 && !call.shadow && !hedge) {
      String reason = Operations.answers(call.operation).reasonToDivert(call);
      if (reason != null) {
        heldBack = true;
        return reject(reason);
      }
    }
    String refusal = Gates.apply(call) ? Gates.refusal(call, this) : null;
    if (refusal != null) {
      return reject(refusal);
    }
    CircuitBreaker breaker = call.plan.breaker;
    if (breaker != null) {
      probing = breaker.state() != State.CLOSED;
      Ticket ticket = ticketFrom(breaker);
      if (ticket == null) {
        countRejection(Count.REJECTED_OPEN);
        long wait = breaker.nanosUntilProbe();
        return reject(
            wait > 0
                ? "circuit is open, next probe in " + Durations.text(wait)
                : "circuit is half-open, and its probes are out");
      }
      attempt.take(ticket);
    }
    return call.plan.limiter == null || call.getsConnection()
        ? passBulkhead()
        : passLimiter(call.plan.limiter);
  }

  /** The breaker's own count of rejections must leave out a call that waits. */
  private @Nullable Ticket ticketFrom(CircuitBreaker breaker) {
    boolean isBorrow = call.admission == Admission.BORROW;
    if (!probing) {
      return isBorrow ? breaker.admitWithoutProbe() : breaker.admit();
    }
    if (!isBorrow) {
      return breaker.admitWaiting();
    }
    boolean isShut = breaker.state() == State.OPEN && breaker.nanosUntilProbe() > 0;
    return isShut ? null : breaker.admitWithoutProbe();
  }

  private Step passLimiter(RateLimiter limiter) {
    long wait = limiter.reserve(patience(call.plan.limiterWaitNanos));
    if (wait < 0) {
      countRejection(Count.REJECTED_RATE);
      return reject(
          "rate limit of "
              + limiter.settings().limitForPeriod
              + " is used up, next permit in "
              + Durations.text(limiter.nanosUntilPermit()));
    }
    return wait == 0 ? passBulkhead() : await(Stage.BULKHEAD, wait);
  }

  private Step passBulkhead() {
    Bulkhead bulkhead = bulkhead();
    if (bulkhead != null) {
      if (!bulkhead.tryAcquire()
          && !call.hanging().tryAcquireOverLimit(call.plan, bulkhead, attempt.isProbe())) {
        long patience = patience(call.plan.bulkheadWaitNanos);
        if (patience == 0) {
          return rejectAsFull(bulkhead);
        }
        if (!call.shadow) {
          awaitedPermit = bulkhead.enqueue();
          return await(Stage.AWAITING_PERMIT, patience);
        }
        bulkhead.forceAcquire(); // A shadow cannot know how its wait would have ended.
      }
      attempt.take(bulkhead);
    }
    return start();
  }

  private Step collectPermit() {
    Bulkhead bulkhead = Objects.requireNonNull(bulkhead());
    return stopAwaitingPermit() ? start() : rejectAsFull(bulkhead);
  }

  /** Returns whether the permit came. */
  boolean stopAwaitingPermit() {
    CompletableFuture<Void> awaited = awaitedPermit;
    if (awaited == null) {
      return false;
    }
    awaitedPermit = null;
    if (awaited.cancel(false)) {
      return false;
    }
    attempt.take(Objects.requireNonNull(bulkhead()));
    return true;
  }

  private Step rejectAsFull(Bulkhead bulkhead) {
    countRejection(Count.REJECTED_BULKHEAD);
    call.hanging().tripIfAllHang(call.plan, bulkhead);
    return reject(
        "bulkhead is full, with "
            + bulkhead.limit()
            + (call.getsConnection() ? " threads waiting for a connection" : " calls in flight"));
  }

  /** The bulkhead that this call takes a permit from. */
  @Nullable Bulkhead bulkhead() {
    Bulkheads limits = call.plan.bulkhead;
    if (limits == null || permitHeldOutside || call.admission == Admission.INSIDE_LOCK) {
      return null;
    }
    return call.getsConnection() ? limits.connecting : limits.calls;
  }

  /** How long the call may wait for a permit. */
  private long patience(long allowed) {
    if (allowed == 0
        || hedge
        || call.staysOnThread
        || call.admission == Admission.INSIDE_LOCK
        || call.admission == Admission.STREAM) {
      return 0;
    }
    return call.outerDeadline == Environment.NEVER
        ? allowed
        : Math.max(0, Math.min(allowed, call.outerDeadline - call.guard.environment.now()));
  }

  private Step await(Stage next, long nanos) {
    if (call.attempts == 0 && next != Stage.INJECTING && call.isInStaticInitializer()) {
      stopAwaitingPermit();
      attempt.release(call.guard);
      return admitAnyway(null); // Every thread that needs the class would wait as well.
    }
    PatientCaller message = call.shadow ? null : PatientCaller.current();
    if (message != null) {
      message.extendDeadline();
    }
    stage = next;
    waitNanos = nanos;
    return Step.WAIT;
  }

  private Step reject(String reason) {
    Count cause = rejectionCause;
    rejectionCause = null;
    AdmissionWait wait = hedge || cause == null ? null : admissionWait();
    Decision decision = wait == null || cause == null ? Decision.REJECT : wait.onRefusal(cause);
    if (decision == Decision.WAIT && wait != null && !call.shadow) {
      return waitForAdmission(cause, wait.stepNanos());
    }
    endWait();
    attempt.release(call.guard);
    if (hedge) {
      return Step.DONE; // A hedge that is not let in costs its caller nothing.
    }
    if (decision != Decision.REJECT) {
      call.count(decision == Decision.WAIT ? Count.WAITED : Count.LET_THROUGH);
      return call.shadow ? call.wouldNotRunNow(refusalOf(cause), reason) : letThrough(cause);
    }
    // A write that is held back must not overtake those in the queue, wherever it comes from.
    if (call.attempts == 0 && !heldBack && call.isInStaticInitializer()) {
      return admitAnyway(null);
    }
    if (cause != null) {
      call.count(cause);
    }
    if (cause == Count.REJECTED_OPEN && probing && call.plan.breaker != null) {
      call.plan.breaker.countRejection();
    }
    return call.refused(refusalOf(cause), reason);
  }

  /** A call that waits for the bulkhead keeps its rate permit, until the circuit opens. */
  private Step waitForAdmission(@Nullable Count cause, long nanos) {
    CircuitBreaker breaker = call.plan.breaker;
    if (cause == Count.REJECTED_BULKHEAD
        && call.plan == call.guard.plan()
        && (breaker == null || breaker.state() == State.CLOSED || attempt.isProbe())) {
      awaitedPermit = Objects.requireNonNull(bulkhead()).enqueue();
      return await(Stage.AWAITING_PERMIT, nanos);
    }
    attempt.release(call.guard);
    return await(Stage.BREAKER, nanos);
  }

  /** The call takes a rate permit that is still to come, so that the limit holds on average. */
  private Step letThrough(@Nullable Count cause) {
    if (cause == Count.REJECTED_RATE && call.plan.limiter != null) {
      call.plan.limiter.reserve(LONGEST_DEBT_NANOS);
    }
    CircuitBreaker breaker = call.plan.breaker;
    takeAnyway(breaker == null || cause == Count.REJECTED_OPEN ? null : ticketFrom(breaker));
    probing = false; // Whatever comes of this attempt is the call's outcome.
    return start();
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
    InjectSettings inject = call.plan.rule.inject;
    if (inject == null
        || call.shadow
        || hedge
        || call.getsConnection()
        || !Injection.strikes(inject)
        || call.isInStaticInitializer()) {
      return Step.RUN;
    }
    call.count(Count.INJECTED);
    injectedDelayEnd =
        inject.delay == null || call.admission == Admission.STREAM
            ? 0
            : call.guard.environment.now() + Environment.nanos(inject.delay);
    return inject();
  }

  /**
   * A call that may run twice at once may also be stopped at any point. The application's own code
   * is stopped only where its rule has a timeout, since nothing else prepares it for that.
   */
  private boolean mayStopEarly() {
    Rule rule = call.plan.rule;
    boolean watchesForHangs = call.plan.slowNanos != Environment.NEVER;
    return (rule.timeout != null
            || (watchesForHangs && !(call.operation instanceof ApplicationCode)))
        && call.operation
            .repeatableAtOnce(call.arguments())
            .allows(rule.retry != null && rule.retry.idempotent);
  }

  /** The delay is part of the attempt, so it wakes for the slow threshold and the deadline. */
  private Step inject() {
    InjectSettings inject = Objects.requireNonNull(call.plan.rule.inject);
    long now = call.guard.environment.now();
    if (now >= attempt.slowAt) {
      call.hung();
    }
    if (now >= attempt.deadline) {
      return call.outcome(
          null, new TimeoutException("injected delay"), Expiry.STOPPED, Remedies.ALL);
    }
    if (now < injectedDelayEnd) {
      return await(
          Stage.INJECTING,
          Math.min(injectedDelayEnd, Math.min(attempt.slowAt, attempt.deadline)) - now);
    }
    Object answer = null;
    Throwable fault = inject.exception == null ? null : Injection.exception(call, inject.exception);
    if (fault == null && inject.status == null) {
      return Step.RUN;
    }
    if (fault == null && inject.status != null) {
      try {
        answer = Operations.remote(call.operation).injectedStatus(call, inject.status);
      } catch (Throwable thrownForStatus) {
        fault = thrownForStatus;
      }
    }
    return call.injected(answer, fault);
  }

  private static Refusal refusalOf(@Nullable Count cause) {
    return cause == null ? Refusal.DIVERTED : AdmissionWait.awaitedAfter(cause);
  }
}

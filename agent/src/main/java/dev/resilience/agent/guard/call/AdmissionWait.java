package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.Waiters.Waiter;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.runtime.CallingThread;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.spi.PatientCaller.BeforeInterrupt;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * One call's wait for a guard that would reject it, under {@code waitWhileOpen} or for a {@link
 * PatientCaller}. The call asks again in short steps, and so notices a reload, a stop or a
 * shutdown.
 */
final class AdmissionWait {
  private static final long STEP_NANOS = 50_000_000;

  /** Each waiter lengthens the steps by this much, which bounds the work of all together. */
  private static final long STEP_NANOS_PER_WAITER = 100_000;

  /** Async waiters hold no thread, so nothing else would bound their memory. */
  private static final int MAX_WAITERS = 10_000;

  /** Work whose call has failed this many probes may itself be the cause. */
  private static final int MAX_FAILED_PROBES = 3;

  /** How long a caller that holds something waits for a permit. It never waits for a circuit. */
  private static final long HOLDERS_PERMIT_WAIT_NANOS = 1_000_000_000;

  /** The permits of a bulkhead may all be held by callers that wait for a second one. */
  private static final long BULKHEAD_WAIT_NANOS = 60_000_000_000L;

  /** What becomes of a call that a policy has refused. */
  enum Decision {
    WAIT,
    REJECT,
    /** The call is made as it would be without the agent, since a rejection could lose work. */
    LET_THROUGH
  }

  private final Call call;
  private final Thread thread = Thread.currentThread();
  private final boolean isAsync;
  private final boolean holdsSomething;

  /** Half way to the deadline of the call that this one is inside. */
  private final long outerLimit;

  private @Nullable PatientCaller patient;
  private boolean examined;
  private boolean onEventLoop;
  private @Nullable Waiter waiter;
  private @Nullable Refusal awaited;
  private long awaitedSince;
  private int failedProbes;

  /** Whether an interrupt has been postponed until this call ends. */
  private boolean owesInterrupt;

  /** How many probes this call, or the message behind it, may have failed by its own fault. */
  private int suspectProbes;

  /** Stands for this call at the breaker, which must not keep the call itself. */
  private @Nullable Object identity;

  private AdmissionWait(Call call, @Nullable PatientCaller patient, boolean isAsync) {
    this.call = call;
    this.patient = patient;
    this.isAsync = isAsync;
    CallStack stack = CallStack.current();
    holdsSomething = stack.holdsAnything() || call.admission == Admission.INSIDE_LOCK;
    long deadline = stack.deadline();
    outerLimit = deadline == Environment.NEVER ? deadline : now() + (deadline - now()) / 2;
  }

  /** Is called on the caller's thread. Returns null for a call that has no reason to wait. */
  static @Nullable AdmissionWait of(Call call, boolean isAsync) {
    PatientCaller patient = PatientCaller.current();
    return PatientCaller.waitLimitNanos(call.plan.rule, patient != null) == 0
        ? null
        : new AdmissionWait(call, patient, isAsync);
  }

  /** Whether the call has waited at all. */
  boolean hasBegun() {
    return waiter != null;
  }

  /** Whether the wait of an async call should block, so that its caller goes no further. */
  boolean blocksCaller() {
    return waiter != null && patient != null && !onEventLoop && thread == Thread.currentThread();
  }

  Decision onRefusal(Refusal next) {
    Guard guard = call.guard;
    Rule rule = guard.plan().rule;
    if (waiter != null && isRuleGone()) {
      return Decision.LET_THROUGH;
    }
    if (!appliesTo(next)) {
      return Decision.REJECT;
    }
    if (next != awaited) {
      awaited = next;
      awaitedSince = now();
    }
    if (Thread.currentThread().isInterrupted()) {
      putOffInterrupt();
    }
    if (mustEnd() && handBack()) {
      return Decision.REJECT;
    }
    if (hasTimeLeft() && !mustEnd() && mayBlockFor(next)) {
      list(next);
      return Decision.WAIT;
    }
    if (patient != null) {
      patient.met(PatientCaller.Trouble.COULD_NOT_WAIT, guard);
    }
    return decideWithoutWaiting(rule);
  }

  /** Says what {@link #onRefusal} would decide at first, and tells nobody of it. */
  Decision predict(Refusal next) {
    if (!appliesTo(next)) {
      return Decision.REJECT;
    }
    awaitedSince = now();
    return mayBlockFor(next) ? Decision.WAIT : decideWithoutWaiting(call.guard.rule());
  }

  private boolean isRuleGone() {
    return call.guard.isRetired() || !call.guard.plan().isEnforced();
  }

  /** Calls that have waited for a circuit come back together, so they wait for permits too. */
  private boolean appliesTo(Refusal next) {
    examineThread();
    if (limitNanos() == 0) {
      return false;
    }
    boolean isOfTheBreaker = next == Refusal.CIRCUIT || next == Refusal.RAMP_UP;
    return waiter != null || (call.attempts == 0 && (patient != null || isOfTheBreaker));
  }

  /** Reads the thread's stack, which is too dear for a call that is let in at once. */
  private void examineThread() {
    if (!examined && thread == Thread.currentThread()) {
      examined = true;
      onEventLoop = CallingThread.isEventLoop();
      if (patient != null && !patient.isStillHandled()) {
        patient = null;
      }
    }
  }

  private boolean hasTimeLeft() {
    return waiter == null || now() - waiter.since < limitNanos();
  }

  private long limitNanos() {
    return PatientCaller.waitLimitNanos(call.guard.rule(), patient != null);
  }

  private boolean mustEnd() {
    return CallingThread.isToldToEnd()
        || (patient != null && (patient.hasPostponedInterrupt() || !patient.mayBeKept()));
  }

  /**
   * Takes an interrupt off the thread so that the call can be made, if the flag can be set again in
   * time, and returns whether it did. Many clients would fail the call for the flag alone.
   */
  boolean putOffInterrupt() {
    examineThread();
    BeforeInterrupt finishes =
        patient == null ? BeforeInterrupt.NOTHING : patient.finishesBeforeInterrupt();
    // An async call returns before its outcome, so its caller would meet the flag as it waits.
    boolean canRestoreFlag =
        finishes == BeforeInterrupt.THE_WORK || (finishes == BeforeInterrupt.THE_CALL && !isAsync);
    // Past the outer limit, the interrupt may be that of the agent's own timeout.
    if (patient == null
        || !canRestoreFlag
        || thread != Thread.currentThread()
        || now() >= outerLimit
        || !sparesWork(call.guard.rule())) {
      return false;
    }
    boolean isPostponed = patient.postponeInterrupt(call.guard.environment);
    owesInterrupt |= isPostponed && finishes == BeforeInterrupt.THE_CALL;
    return isPostponed;
  }

  /** Has the caller's work come again if it can, after a wait that ended early. */
  boolean handBack() {
    if (patient == null) {
      return false;
    }
    patient.met(PatientCaller.Trouble.COULD_NOT_WAIT, call.guard);
    return call.guard.waiters.handBack(patient);
  }

  private boolean mayBlockFor(Refusal next) {
    boolean isForPermit = next == Refusal.BULKHEAD || next == Refusal.RATE_LIMIT;
    long waited = now() - awaitedSince;
    if (holdsSomething && !(patient != null && isForPermit && waited < HOLDERS_PERMIT_WAIT_NANOS)) {
      return false;
    }
    if (patient != null && next == Refusal.BULKHEAD && waited >= BULKHEAD_WAIT_NANOS) {
      return false;
    }
    return (isAsync || !onEventLoop)
        && !call.staysOnThread
        && call.admission != Admission.STREAM
        && now() < outerLimit
        && (patient == null || patient.transactionAllowsWait())
        && (waiter != null || patient != null || call.guard.waiters.count() < MAX_WAITERS);
  }

  private Decision decideWithoutWaiting(Rule rule) {
    return sparesWork(rule) && !Thread.currentThread().isInterrupted()
        ? Decision.LET_THROUGH
        : Decision.REJECT;
  }

  /** Whether making the call would save work that a rejection could lose. */
  private boolean sparesWork(Rule rule) {
    return patient != null
        && call.attempts == 0
        && rule.mode != Rule.Mode.FORCED_OPEN
        && rule.fallback.isEmpty()
        && hasTimeLeft();
  }

  private void list(Refusal next) {
    if (waiter == null) {
      String who =
          patient != null
              ? patient.nameOn(thread)
              : "a call from thread \"" + thread.getName() + "\"";
      waiter = new Waiter(who, patient != null, now());
      call.count(Count.WAITED);
    }
    call.guard.waiters.add(waiter, waiter, next);
    if (patient != null) {
      patient.extendDeadline();
      patient.met(
          next == Refusal.CIRCUIT
              ? PatientCaller.Trouble.WAITS_FOR_CIRCUIT
              : PatientCaller.Trouble.WAITS_FOR_PERMIT,
          call.guard);
    }
  }

  /** How long to wait before the call asks again. */
  long stepNanos() {
    Plan plan = call.plan;
    long step = STEP_NANOS + STEP_NANOS_PER_WAITER * call.guard.waiters.count();
    long due = 0;
    if (awaited == Refusal.CIRCUIT && plan.breaker != null) {
      due = plan.breaker.nanosUntilProbe();
    } else if (awaited == Refusal.RATE_LIMIT && plan.limiter != null) {
      due = Math.max(1, plan.limiter.nanosUntilPermit());
    }
    return due > 0 ? Math.min(step, due) : step;
  }

  /** Tells the patient caller, if there is one, that an attempt has failed. */
  void attemptFailed() {
    if (patient != null) {
      patient.met(PatientCaller.Trouble.ATTEMPT_FAILED, call.guard);
    }
  }

  /** Notes that the call has failed as a probe, in a way that its request may have caused. */
  void suspectRequest(CircuitBreaker breaker) {
    if (identity == null) {
      Object workId = patient != null ? patient.workId() : null;
      identity = workId != null ? workId : new Object();
    }
    suspectProbes = Math.max(suspectProbes + 1, breaker.suspect(identity));
  }

  /** Whether the call goes on waiting after it has failed as a probe, and is safe to repeat. */
  boolean outlastsFailedProbe() {
    examineThread();
    if (isRuleGone()
        || limitNanos() == 0
        || !hasTimeLeft()
        || !mayBlockFor(Refusal.CIRCUIT)
        || (patient != null && Math.max(++failedProbes, suspectProbes) >= MAX_FAILED_PROBES)) {
      return false;
    }
    if (mustEnd()) {
      handBack();
      return false;
    }
    awaited = Refusal.CIRCUIT;
    list(Refusal.CIRCUIT);
    return true;
  }

  /**
   * The same for a retry that finds the circuit open. A consumer's broker brings its message again.
   */
  boolean outlastsOpening() {
    examineThread();
    return patient == null && outlastsFailedProbe();
  }

  /** Takes the call off the list of waiters, since it has been let in or turned away. */
  void end() {
    if (waiter != null) {
      call.guard.waiters.remove(waiter);
    }
  }

  /** Is called once a blocking call is over. */
  void callEnded() {
    end();
    if (owesInterrupt && patient != null) {
      patient.restoreInterrupt();
    }
  }

  private long now() {
    return call.guard.environment.now();
  }
}

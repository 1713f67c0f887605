package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.Waiters.Waiter;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.runtime.CallingThread;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * One call's wait for a guard that would reject it, under {@code waitWhileOpen} or for a message
 * consumer. The call asks again in short steps, and so notices a reload, a stop or a shutdown.
 */
final class AdmissionWait {
  static final long STEP_NANOS = 50_000_000;

  /** Each waiter lengthens the steps by this much, which bounds the work of all together. */
  private static final long STEP_NANOS_PER_WAITER = 100_000;

  /** Async waiters hold no thread, so nothing else would bound their memory. */
  private static final int MAX_WAITERS = 10_000;

  /** A message whose call has failed this many probes may itself be the cause. */
  private static final int MAX_FAILED_PROBES = 3;

  /** How long a consumer that holds something waits for a permit. It never waits for a circuit. */
  private static final long HOLDERS_PERMIT_WAIT_NANOS = 1_000_000_000;

  /** The permits of a bulkhead may all be held by consumers that wait for a second one. */
  private static final long BULKHEAD_WAIT_NANOS = 60_000_000_000L;

  /** What becomes of a call that a policy has refused. */
  enum Decision {
    WAIT,
    REJECT,
    /**
     * The call is made as it would be without the agent, since a rejection could lose a message.
     */
    LET_THROUGH
  }

  private final Call call;
  private final Thread thread = Thread.currentThread();
  private final boolean isAsync;
  private final boolean holdsSomething;

  /** Half way to the deadline of the call that this one is inside. */
  private final long outerLimit;

  private @Nullable PatientCaller message;
  private boolean examined;
  private boolean onEventLoop;
  private @Nullable Waiter waiter;
  private @Nullable Refusal awaited;
  private long awaitedSince;
  private int failedProbes;

  private AdmissionWait(Call call, @Nullable PatientCaller message, boolean isAsync) {
    this.call = call;
    this.message = message;
    this.isAsync = isAsync;
    CallStack stack = CallStack.current();
    holdsSomething = stack.holdsAnything() || call.admission == Admission.INSIDE_LOCK;
    long deadline = stack.deadline();
    outerLimit = deadline == Environment.NEVER ? deadline : now() + (deadline - now()) / 2;
  }

  /** Is called on the caller's thread. Returns null for a call that has no reason to wait. */
  static @Nullable AdmissionWait of(Call call, boolean isAsync) {
    PatientCaller message = PatientCaller.current();
    return PatientCaller.waitLimitNanos(call.plan.rule, message != null) == 0
        ? null
        : new AdmissionWait(call, message, isAsync);
  }

  /** Whether the call has waited at all. */
  boolean hasBegun() {
    return waiter != null;
  }

  /** Whether the wait of an async call should block, so that its consumer goes no further. */
  boolean blocksConsumer() {
    return waiter != null && message != null && !onEventLoop && thread == Thread.currentThread();
  }

  Decision onRefusal(Count cause) {
    Guard guard = call.guard;
    Rule rule = guard.plan().rule;
    if (waiter != null && isRuleGone()) {
      return Decision.LET_THROUGH;
    }
    Refusal next = awaitedAfter(cause);
    if (!appliesTo(next)) {
      return Decision.REJECT;
    }
    if (call.shadow) {
      return mayBlockFor(next) ? Decision.WAIT : decideWithoutWaiting(rule);
    }
    if (next != awaited) {
      awaited = next;
      awaitedSince = now();
    }
    if (mustEnd() && handBack()) {
      return Decision.REJECT;
    }
    if (hasTimeLeft(rule) && !mustEnd() && mayBlockFor(next)) {
      list(next);
      return Decision.WAIT;
    }
    if (message != null) {
      message.met(PatientCaller.Trouble.COULD_NOT_WAIT, guard);
    }
    return decideWithoutWaiting(rule);
  }

  private boolean isRuleGone() {
    return call.guard.isRetired() || !call.guard.plan().isEnforced();
  }

  static Refusal awaitedAfter(Count cause) {
    switch (cause) {
      case REJECTED_BULKHEAD:
        return Refusal.BULKHEAD;
      case REJECTED_RATE:
        return Refusal.RATE_LIMIT;
      case REJECTED_SHED:
        return Refusal.CPU;
      case REJECTED_RAMP_UP:
        return Refusal.RAMP_UP;
      default:
        return Refusal.CIRCUIT;
    }
  }

  /** Calls that have waited for a circuit come back together, so they wait for permits too. */
  private boolean appliesTo(Refusal next) {
    examineThread();
    if (PatientCaller.waitLimitNanos(call.guard.plan().rule, message != null) == 0) {
      return false;
    }
    boolean isOfTheBreaker = next == Refusal.CIRCUIT || next == Refusal.RAMP_UP;
    return waiter != null || (call.attempts == 0 && (message != null || isOfTheBreaker));
  }

  /** Reads the thread's stack, which is too dear for a call that is let in at once. */
  private void examineThread() {
    if (!examined && thread == Thread.currentThread()) {
      examined = true;
      onEventLoop = CallingThread.isEventLoop();
      if (message != null && !message.isStillHandled()) {
        message = null;
      }
    }
  }

  private boolean hasTimeLeft(Rule rule) {
    return waiter == null
        || now() - waiter.since < PatientCaller.waitLimitNanos(rule, message != null);
  }

  private boolean mustEnd() {
    return CallingThread.isToldToEnd() || (message != null && !message.mayBeKept());
  }

  /** Has the message delivered again if its broker can, after a wait that ended early. */
  boolean handBack() {
    if (message == null) {
      return false;
    }
    message.met(PatientCaller.Trouble.COULD_NOT_WAIT, call.guard);
    return message.handBack();
  }

  private boolean mayBlockFor(Refusal next) {
    boolean isForPermit = next == Refusal.BULKHEAD || next == Refusal.RATE_LIMIT;
    long waited = call.shadow ? 0 : now() - awaitedSince;
    if (holdsSomething && !(message != null && isForPermit && waited < HOLDERS_PERMIT_WAIT_NANOS)) {
      return false;
    }
    if (message != null && next == Refusal.BULKHEAD && waited >= BULKHEAD_WAIT_NANOS) {
      return false;
    }
    return (isAsync || !onEventLoop)
        && !call.staysOnThread
        && call.admission != Admission.STREAM
        && now() < outerLimit
        && (message == null || message.transactionAllowsWait())
        && (waiter != null || message != null || call.guard.waiters.count() < MAX_WAITERS);
  }

  private Decision decideWithoutWaiting(Rule rule) {
    boolean sparesMessage =
        message != null
            && call.attempts == 0
            && rule.mode != Rule.Mode.FORCED_OPEN
            && rule.fallback.isEmpty()
            && hasTimeLeft(rule)
            && !Thread.currentThread().isInterrupted();
    return sparesMessage ? Decision.LET_THROUGH : Decision.REJECT;
  }

  private void list(Refusal next) {
    if (waiter == null) {
      String who =
          message != null
              ? message.nameOn(thread)
              : "a call from thread \"" + thread.getName() + "\"";
      waiter = new Waiter(who, message != null, now());
      call.count(Count.WAITED);
    }
    call.guard.waiters.add(waiter, waiter, next);
    if (message != null) {
      message.extendDeadline();
      message.met(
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

  /** Tells the consumer, if there is one, that an attempt has failed. */
  void attemptFailed() {
    if (message != null) {
      message.met(PatientCaller.Trouble.ATTEMPT_FAILED, call.guard);
    }
  }

  /** Whether the call goes on waiting after it has failed as a probe, and is safe to repeat. */
  boolean outlastsFailedProbe() {
    examineThread();
    Rule rule = call.guard.plan().rule;
    if (isRuleGone()
        || PatientCaller.waitLimitNanos(rule, message != null) == 0
        || !hasTimeLeft(rule)
        || !mayBlockFor(Refusal.CIRCUIT)
        || (message != null && ++failedProbes >= MAX_FAILED_PROBES)) {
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

  /** Takes the call off the list of waiters, since it has been let in or turned away. */
  void end() {
    if (waiter != null) {
      call.guard.waiters.remove(waiter);
    }
  }

  private long now() {
    return call.guard.environment.now();
  }
}

package dev.resilience.agent.guard;

import dev.resilience.agent.guard.Operation.Admission;
import dev.resilience.agent.policy.Durations;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.rules.HedgeSettings;
import dev.resilience.rules.InjectSettings;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One call's way through a guard, as a step machine that never blocks. Blocking, async and shadow
 * drivers all run it: they ask {@link #admit}, do as the {@link Step} says, and report each {@link
 * #outcome}. One thread at a time drives it, and a thread reuses its own.
 */
@SuppressWarnings("NullAway.Init") // begin() sets what is never null.
public final class Call {
  private static final Object[] NO_ARGUMENTS = {};

  /** Where {@link #admit} goes on from. */
  private enum Stage {
    BREAKER,
    BULKHEAD,
    AWAITING_PERMIT,
    INJECTING
  }

  private final Attempt attempt = new Attempt();
  private Guard guard;
  private Plan plan;
  private Operation operation;
  private Admission admission;
  private @Nullable Object receiver;
  private @Nullable Object @Nullable [] arguments;
  private boolean shadow;
  private boolean hedge;
  private long outerDeadline;
  private boolean permitHeldOutside;

  private Stage stage;
  private long waitNanos;
  private long retryWaitNanos;
  private long injectedDelayEnd;
  private @Nullable CompletableFuture<Void> awaitedPermit;
  private int attempts;
  private boolean spentRetries;

  private Verdict verdict;
  private @Nullable Object result;
  private @Nullable Throwable thrown;
  private boolean rejected;
  private boolean heldBack;
  private boolean rateLimited;

  /**
   * Its exception is made only when asked for, from a shallow stack: the trace is most of the cost.
   */
  private @Nullable String unspokenRejection;

  private boolean replaced;

  public void begin(
      Guard guard,
      Plan plan,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    this.guard = guard;
    this.plan = plan;
    this.operation = operation;
    this.receiver = receiver;
    this.arguments = arguments;
    admission = operation.admission();
    shadow = plan.rule.mode == Rule.Mode.SHADOW;
    outerDeadline = Environment.NEVER;
    permitHeldOutside = false;
    stage = Stage.BREAKER;
    attempts = 0;
    retryWaitNanos = 0;
    spentRetries = false;
    rejected = false;
    heldBack = false;
    rateLimited = false;
    replaced = false;
  }

  /** What this call is, for reading after its thread has gone on to another. It holds nothing. */
  public Call snapshot() {
    Call copy = new Call();
    copy.begin(guard, plan, operation, receiver, arguments);
    copy.attempt.deadline = attempt.deadline;
    return copy;
  }

  /** Tells of the guarded calls that this one is inside. */
  public void inside(long deadline, boolean holdingSameBulkhead) {
    outerDeadline = deadline;
    permitHeldOutside = holdingSameBulkhead;
  }

  /** Asks for an attempt to be let in, at first and after each {@link Step#WAIT}. */
  public Step admit() {
    if (stage == Stage.BREAKER) {
      Opening opening = shadow ? null : operation.takeOpening();
      Step resumed = opening == null ? null : resume(opening);
      if (resumed != null) {
        return resumed;
      }
      return admission == Admission.UNDER_WAY ? admitAnyway() : passBreaker();
    }
    if (stage == Stage.BULKHEAD) {
      return passBulkhead();
    }
    return stage == Stage.AWAITING_PERMIT ? collectPermit() : inject();
  }

  /** On a {@link #snapshot}: lets it in as a hedge, if the guard has room for one at once. */
  public boolean admitHedge() {
    hedge = true;
    boolean closed = plan.breaker == null || plan.breaker.state() == State.CLOSED;
    if (!closed || !Retries.drawOnBudget(this) || passBreaker() != Step.RUN) {
      return false;
    }
    count(Count.HEDGES);
    return true;
  }

  /** Whether the rule would hedge this call. Says so once if its client cannot. */
  public boolean hedges(boolean async) {
    HedgeSettings settings = plan.rule.hedge;
    if (settings == null || !operation.mayHedge(arguments(), settings.idempotent)) {
      return false;
    }
    if (!async || !operation.runsSideBySide()) {
      warnOnce(
          "hedge has no effect on "
              + operation.reentry
              + ", which cannot run two attempts at once");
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

  /** A hedge that is not let in costs its caller nothing. */
  void countRejection(Count cause) {
    if (!hedge) {
      count(cause);
    }
  }

  /** Goes on where an earlier part of the call stopped. Null if it has to be let in afresh. */
  private @Nullable Step resume(Opening opening) {
    if (opening.guard != guard) {
      opening.release();
      return null;
    }
    if (opening.hasFailed()) {
      attempts = opening.attempts;
      rejected = opening.rejected;
      heldBack = opening.heldBack;
      result = opening.result;
      thrown = opening.thrown;
      replaced = true;
      verdict = Verdict.FAILURE;
      return Step.FALL_BACK;
    }
    Attempt held = opening.claim();
    if (held != null) {
      attempts = opening.attempts;
      held.moveTo(attempt);
      attempt.goOn(guard, plan, outerDeadline);
      return Step.RUN;
    }
    // As a probe if it can be, or calls that always pause for long would never close the breaker.
    return admission == Admission.UNDER_WAY
        ? admitAnyway(plan.breaker == null ? null : plan.breaker.admit())
        : null;
  }

  /** Hands this failed call to its next part, which runs the fallbacks. */
  public void postponeFallbacks() {
    operation.suspend(new Opening(guard, attempts, rejected, heldBack, result, thrown()));
  }

  private Step admitAnyway() {
    return admitAnyway(null);
  }

  private Step admitAnyway(@Nullable Ticket given) {
    attempt.take(given != null || plan.breaker == null ? given : plan.breaker.observe());
    Bulkhead bulkhead = bulkhead();
    if (bulkhead != null) {
      bulkhead.forceAcquire();
      attempt.take(bulkhead);
    }
    attempt.start(guard, plan, outerDeadline);
    return Step.RUN;
  }

  private Step passBreaker() {
    if (plan.hasFallback && attempts == 0 && !shadow && !hedge) {
      String reason = operation.holdBack(this);
      if (reason != null) {
        heldBack = true;
        return reject(reason);
      }
    }
    String refusal = plan.gated ? Gates.refusal(this) : null;
    if (refusal != null) {
      return reject(refusal);
    }
    CircuitBreaker breaker = plan.breaker;
    if (breaker != null) {
      Ticket ticket = admission == Admission.BORROW ? breaker.admitWithoutProbe() : breaker.admit();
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
    return plan.limiter == null || getsConnection() ? passBulkhead() : passLimiter(plan.limiter);
  }

  private Step passLimiter(RateLimiter limiter) {
    long wait = limiter.reserve(patience(plan.limiterWaitNanos));
    if (wait < 0) {
      rateLimited = true;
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
      if (!bulkhead.tryAcquire()) {
        long patience = patience(plan.bulkheadWaitNanos);
        if (patience == 0) {
          return rejectAsFull(bulkhead);
        }
        if (!shadow) {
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
  private boolean stopAwaitingPermit() {
    CompletableFuture<Void> awaited = awaitedPermit;
    awaitedPermit = null;
    if (awaited == null || awaited.cancel(false)) {
      return false;
    }
    attempt.take(Objects.requireNonNull(bulkhead()));
    return true;
  }

  private Step rejectAsFull(Bulkhead bulkhead) {
    countRejection(Count.REJECTED_BULKHEAD);
    Attempt.tripIfAllHang(plan, bulkhead, hanging());
    return reject(
        "bulkhead is full, with "
            + bulkhead.limit()
            + (getsConnection() ? " threads waiting for a connection" : " calls in flight"));
  }

  /** The bulkhead that this call takes a permit from. */
  public @Nullable Bulkhead bulkhead() {
    Limits limits = plan.bulkhead;
    if (limits == null || permitHeldOutside || admission == Admission.INSIDE_LOCK) {
      return null;
    }
    return getsConnection() ? limits.borrows : limits.calls;
  }

  boolean getsConnection() {
    return admission == Admission.CONNECT || admission == Admission.BORROW;
  }

  private AtomicInteger hanging() {
    return getsConnection() ? guard.hangingBorrows : guard.hangingCalls;
  }

  /** How long the call may wait for a permit. */
  private long patience(long allowed) {
    if (allowed == 0
        || hedge
        || admission == Admission.INSIDE_LOCK
        || admission == Admission.STREAM) {
      return 0;
    }
    return outerDeadline == Environment.NEVER
        ? allowed
        : Math.max(0, Math.min(allowed, outerDeadline - guard.environment.now()));
  }

  private Step await(Stage next, long nanos) {
    stage = next;
    waitNanos = nanos;
    return Step.WAIT;
  }

  /** A retry that is turned away leaves the caller with the last real outcome. */
  private Step reject(String reason) {
    attempt.release(guard);
    if (hedge) {
      return Step.DONE;
    }
    if (attempts > 0) {
      spentRetries = true;
      return finish();
    }
    turnAway(reason);
    return plan.hasFallback ? Step.FALL_BACK : Step.DONE;
  }

  private void turnAway(String reason) {
    rejected = true;
    replaced = true;
    verdict = Verdict.FAILURE;
    unspokenRejection = reason;
  }

  /** For a shadow rule: measures an attempt that it would have rejected. */
  public void runAnyway() {
    attempt.start(guard, plan, Environment.NEVER);
  }

  /** For a shadow rule: the attempt would be stopped now, and would give up its permit. */
  public void wouldTimeOut() {
    count(Count.TIMEOUTS);
    beforeEnding(Verdict.FAILURE, true);
    attempt.failEarly("timeout");
  }

  /** For a shadow rule: ends an attempt that it would have rejected or stopped. */
  public void measure(@Nullable Object returned, @Nullable Throwable failure) {
    attempt.end(guard, operation.judge(plan.rule, returned, failure), null, false);
  }

  private Step start() {
    if (attempts > 0) {
      count(Count.RETRIES);
      discardResult();
      thrown = null;
      replaced = false;
    }
    attempt.start(guard, plan, outerDeadline);
    if (admission == Admission.STREAM) {
      attempt.slowAt = Environment.NEVER;
      attempt.deadline = Environment.NEVER;
    }
    InjectSettings inject = plan.rule.inject;
    if (inject == null || shadow || hedge || getsConnection() || !Injection.strikes(inject)) {
      return Step.RUN;
    }
    count(Count.INJECTED);
    injectedDelayEnd =
        inject.delay == null || admission == Admission.STREAM
            ? 0
            : guard.environment.now() + Environment.nanos(inject.delay);
    return inject();
  }

  /** The delay is part of the attempt, so it wakes for the slow threshold and the deadline. */
  private Step inject() {
    InjectSettings inject = Objects.requireNonNull(plan.rule.inject);
    long now = guard.environment.now();
    if (now >= attempt.slowAt) {
      hung();
    }
    if (now >= attempt.deadline) {
      return outcome(null, new TimeoutException("injected delay"), Expiry.STOPPED, false);
    }
    if (now < injectedDelayEnd) {
      return await(
          Stage.INJECTING,
          Math.min(injectedDelayEnd, Math.min(attempt.slowAt, attempt.deadline)) - now);
    }
    Object answer = null;
    Throwable fault = inject.exception == null ? null : Injection.exception(this, inject.exception);
    if (fault == null && inject.status == null) {
      return Step.RUN;
    }
    if (fault == null && inject.status != null) {
      try {
        answer = operation.injectedStatus(this, inject.status);
      } catch (Throwable thrownForStatus) {
        fault = thrownForStatus;
      }
    }
    replaced = true;
    return outcome(answer, fault, Expiry.IN_TIME, false);
  }

  /** The attempt has passed the slow threshold, and goes on. */
  public void hung() {
    attempt.hung(plan, hanging());
  }

  /**
   * Takes the outcome of an attempt.
   *
   * @param noRetry whether something that the attempt did rules out another
   */
  public Step outcome(
      @Nullable Object returned, @Nullable Throwable failure, Expiry expiry, boolean noRetry) {
    if (failure == null && expiry != Expiry.STOPPED && !replaced && operation.isOpening()) {
      result = returned;
      verdict = Verdict.HEALTHY;
      operation.suspend(new Opening(guard, attempts, attempt));
      return Step.DONE;
    }
    record(returned, failure, expiry);
    return decide(noRetry);
  }

  /** The first half of {@link #outcome}: judges the attempt, and gives back what it held. */
  public void record(@Nullable Object returned, @Nullable Throwable failure, Expiry expiry) {
    result = returned;
    thrown = failure;
    if (returned instanceof Ongoing) {
      ((Ongoing) returned).hold(this, attempt.keepPermit());
    }
    if (expiry != Expiry.IN_TIME) {
      timedOut(expiry);
    } else {
      verdict = operation.judge(plan.rule, returned, failure);
      beforeEnding(verdict, verdict == Verdict.HEALTHY || Causes.include(failure, TimedOut.class));
      attempt.end(
          guard,
          verdict,
          verdict == Verdict.FAILURE ? operation.describe(returned, failure) : null,
          admission != Admission.BORROW);
    }
    attempts++;
  }

  private void beforeEnding(Verdict recorded, boolean tellsOfLoad) {
    if (plan.adaptive != null && tellsOfLoad) {
      attempt.tellOfLoad(guard.environment.now());
    }
    if (plan.healthCheck != null && recorded == Verdict.FAILURE) {
      guard.recovery.failedAt(operation.origin());
    }
  }

  /** The second half of {@link #outcome}. */
  public Step decide(boolean noRetry) {
    if (verdict == Verdict.HEALTHY && thrown == null && attempts == 1) {
      return Step.DONE;
    }
    RetrySettings retry = plan.rule.retry;
    if (retry != null && verdict != Verdict.IGNORED && !noRetry) {
      attempts += operation.ownResends();
      long wait = Retries.waitAfter(this, retry, retryWaitNanos, outerDeadline);
      spentRetries = wait == Retries.SPENT;
      if (wait >= 0) {
        retryWaitNanos = wait;
        if (result != null && !shadow) {
          operation.keepDuringWait(result);
        }
        return await(Stage.BREAKER, wait);
      }
    }
    return finish();
  }

  /** A timeout always counts against the target, but a genuine late answer is still the answer. */
  private void timedOut(Expiry expiry) {
    count(Count.TIMEOUTS);
    if (operation.isCutShort(expiry, thrown)) {
      boolean isOwn = attempt.deadline != outerDeadline;
      discardResult();
      fail(
          operation.timedOut(
              isOwn
                  ? guard.saysTimedOut(plan.timeoutNanos)
                  : guard.says("stopped the call: an outer timeout passed"),
              thrown));
      verdict = Verdict.FAILURE;
    } else {
      verdict = operation.judge(plan.rule, result, thrown);
    }
    beforeEnding(Verdict.FAILURE, true);
    attempt.end(guard, Verdict.FAILURE, "timeout", true);
  }

  private Step finish() {
    boolean failed = verdict == Verdict.FAILURE;
    if (failed) {
      guard.counters.add(attempts > 1 ? Count.FAILED_WITH_RETRY : Count.FAILED_WITHOUT_RETRY);
    } else if (attempts > 1) {
      guard.counters.add(Count.SUCCESSFUL_WITH_RETRY);
    }
    return failed && plan.hasFallback ? Step.FALL_BACK : Step.DONE;
  }

  /**
   * Ends the call early, holding nothing, because its caller gave up or the agent failed. The last
   * outcome stands; with none, the call was rejected for this reason.
   */
  public void giveUp(String reason) {
    release();
    if (thrown == null && result == null && (attempts == 0 || stage == Stage.INJECTING)) {
      turnAway(reason);
    }
  }

  /** Gives back whatever the call holds of its guard. */
  public void release() {
    stopAwaitingPermit();
    attempt.release(guard);
  }

  /** Lets go of the application's objects, which an idle thread must not keep alive. */
  @SuppressWarnings("NullAway")
  public void clear() {
    operation = null;
    receiver = null;
    arguments = null;
    unspokenRejection = null;
    result = null;
    thrown = null;
  }

  /** For work that outlives its attempt: the permit is held until the returned task is run. */
  public Runnable handOverPermit() {
    return attempt.handOverPermit();
  }

  public void discardResult() {
    Object dropped = result;
    if (dropped != null) {
      result = null;
      operation.discard(dropped);
    }
  }

  /** Replaces the outcome. */
  public void answer(@Nullable Object replacement) {
    result = replacement;
    thrown = null;
    unspokenRejection = null;
    replaced = true;
  }

  /** Replaces the outcome. */
  public void fail(Throwable replacement) {
    result = null;
    thrown = replacement;
    unspokenRejection = null;
    replaced = true;
  }

  /** Counts something that the rule did or, in shadow mode, would have done. */
  public void count(Count count) {
    (shadow ? guard.wouldHave : guard.counters).add(count);
  }

  public void warnOnce(String message) {
    guard.environment.events.emitOnce(Event.of(Level.WARN, "no-effect", plan.rule, message));
  }

  /** Woven code builds the array only once something has gone wrong. */
  public void supplyArguments(@Nullable Object @Nullable [] late) {
    if (arguments == null) {
      arguments = late;
    }
  }

  public Guard guard() {
    return guard;
  }

  public Plan plan() {
    return plan;
  }

  public Operation operation() {
    return operation;
  }

  public @Nullable Object receiver() {
    return receiver;
  }

  /** The original ones. */
  public @Nullable Object[] arguments() {
    return arguments == null ? NO_ARGUMENTS : arguments;
  }

  /** How long to wait at most, after {@link Step#WAIT}. */
  public long waitNanos() {
    return waitNanos;
  }

  /** What ends that wait early, if anything does. */
  public @Nullable CompletableFuture<Void> awaitedPermit() {
    return awaitedPermit;
  }

  /** When the running attempt becomes slow. */
  public long slowAt() {
    return attempt.slowAt;
  }

  /** When the running attempt is to be stopped. */
  public long deadline() {
    return attempt.deadline;
  }

  public boolean holds(Bulkhead bulkhead) {
    return attempt.holds(bulkhead);
  }

  /** Those that have ended, with the client's own re-sends. */
  public int attempts() {
    return attempts;
  }

  public boolean hasSpentRetries() {
    return spentRetries;
  }

  public Verdict verdict() {
    return verdict;
  }

  public @Nullable Object result() {
    return result;
  }

  public @Nullable Throwable thrown() {
    if (unspokenRejection != null) {
      fail(operation.rejection(guard.saysRejected(unspokenRejection)));
    }
    return thrown;
  }

  /** Whether it was turned away before any attempt. */
  public boolean wasRejected() {
    return rejected;
  }

  /** Whether that was for the reason that {@link Operation#holdBack} gave. */
  public boolean wasHeldBack() {
    return heldBack;
  }

  /** Whether the rate limiter has turned an attempt away. */
  public boolean wasRateLimited() {
    return rateLimited;
  }

  /** Whether the outcome is other than what the body last returned or threw. */
  public boolean isReplaced() {
    return replaced;
  }
}

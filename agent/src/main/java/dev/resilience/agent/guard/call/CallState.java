package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/** What a {@link Call} is a call of, and what its outcome is so far. */
@SuppressWarnings("NullAway.Init") // describe() sets what is never null.
public abstract class CallState implements CallView {
  private static final Object[] NO_ARGUMENTS = {};

  Guard guard;
  Plan plan;
  Operation operation;
  @Nullable Object receiver;
  @Nullable Object @Nullable [] arguments;

  int attempts;
  Verdict verdict;
  @Nullable Object result;
  @Nullable Throwable thrown;
  @Nullable Refusal refusal;
  boolean replaced;

  /**
   * A rejection's exception is made only when asked for, from a shallow stack: the trace is most of
   * the cost.
   */
  private @Nullable String rejectionReason;

  /** For an async call: the future that gave the result. */
  private @Nullable Object resultFuture;

  final void describe(
      Guard guard,
      Plan plan,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    if (this.plan != plan) { // Storing a reference costs a write barrier, and a plan has one guard.
      this.guard = guard;
      this.plan = plan;
    }
    this.operation = operation;
    this.receiver = receiver;
    if (arguments != null) {
      this.arguments = arguments;
    }
    attempts = 0;
  }

  /**
   * Lets go of the application's objects, which an idle thread must not keep alive. Storing even
   * null costs a write barrier, so this stores only what has changed.
   */
  @SuppressWarnings("NullAway")
  final void forget() {
    receiver = null;
    result = null;
    if (arguments != null) {
      arguments = null;
    }
    if (replaced || thrown != null) {
      replaced = false;
      refusal = null;
      rejectionReason = null;
      thrown = null;
    }
    operation = null;
  }

  /** Whether neither the operation nor the rule has any use for an attempt that returns. */
  public boolean isPassive() {
    return operation.isPassive && !plan.looksAtResults;
  }

  void turnAway(Refusal cause, String reason) {
    refusal = cause;
    replaced = true;
    verdict = Verdict.FAILURE;
    rejectionReason = reason;
  }

  void withdrawRejection() {
    refusal = null;
    thrown = null;
    replaced = false;
  }

  /** Takes the result of a first attempt that has been recorded as healthy. */
  void succeeded(@Nullable Object returned) {
    result = returned;
    attempts = 1;
    if (verdict != Verdict.HEALTHY) {
      verdict = Verdict.HEALTHY;
    }
  }

  public void discardResult() {
    Object dropped = result;
    if (dropped != null) {
      result = null;
      discard(dropped, resultFuture);
    }
  }

  /** Releases a result that the caller will never see, unless somebody else may be using it. */
  public void discard(Object dropped, @Nullable Object future) {
    for (Object argument : arguments()) {
      if (argument == dropped && operation.isApplicationCode) {
        return;
      }
    }
    if (!Operations.code(operation).isShared(receiver, dropped, future)) {
      operation.discard(dropped);
    }
  }

  /** For an async call: names the future whose outcome is about to be recorded. */
  public void outcomeComesFrom(@Nullable Object future) {
    resultFuture = future;
  }

  /** Replaces the outcome. */
  public void answer(@Nullable Object replacement) {
    result = replacement;
    thrown = null;
    rejectionReason = null;
    replaced = true;
  }

  /** Replaces the outcome. */
  public void fail(Throwable replacement) {
    result = null;
    thrown = replacement;
    rejectionReason = null;
    replaced = true;
  }

  @Override
  public void warnOnce(String message) {
    guard.environment.events.warnOfNoEffect(plan.rule, message);
  }

  /** Woven code builds the array only once something has gone wrong. */
  public void supplyArguments(@Nullable Object @Nullable [] late) {
    if (late != null && arguments == null) {
      arguments = late;
    }
  }

  @Override
  public Guard guard() {
    return guard;
  }

  public Plan plan() {
    return plan;
  }

  public Operation operation() {
    return operation;
  }

  @Override
  public @Nullable Object receiver() {
    return receiver;
  }

  @Override
  public @Nullable Object[] arguments() {
    return arguments == null ? NO_ARGUMENTS : arguments;
  }

  @Override
  public int attempts() {
    return attempts;
  }

  @Override
  public Verdict verdict() {
    return verdict;
  }

  @Override
  public @Nullable Object result() {
    return result;
  }

  @Override
  public @Nullable Throwable thrown() {
    if (rejectionReason != null) {
      fail(
          Operations.code(operation)
              .asRuleThrows(plan.rule, operation.rejection(guard.saysRejected(rejectionReason))));
    }
    return thrown;
  }

  @Override
  public @Nullable Refusal refusal() {
    return refusal;
  }

  @Override
  public Rule rule() {
    return plan.rule;
  }

  @Override
  public long timeoutNanos() {
    return plan.timeoutNanos;
  }

  @Override
  public long idleNanos() {
    return plan.idleNanos;
  }

  @Override
  public boolean isReplaced() {
    return replaced;
  }
}

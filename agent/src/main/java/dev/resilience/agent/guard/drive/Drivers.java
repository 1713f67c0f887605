package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.call.Operations;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.EnclosingAttempt;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/** Picks the driver for each call that a client hands over. */
public final class Drivers implements Calls {

  @Override
  public @Nullable ResilienceCall blocking(
      CallStack current,
      Route route,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    FrameStack stack = (FrameStack) current;
    if (operation.admission() == Admission.EXEMPT) {
      return exempt(stack, (Guard) route.guard, operation, receiver);
    }
    if (stack.isInOwnCall()) {
      return null;
    }
    Route ahead = stack.unpassed(route, operation, null);
    Guard guard = (Guard) ahead.guard;
    Plan plan = enforcedPlan(stack, guard, operation);
    if (guard != null && plan != null) {
      return stack.nextFrame().enter(ahead, guard, plan, operation, receiver, arguments);
    }
    if (stack.isExempt()) {
      return exempt(stack, guard, operation, receiver);
    }
    return unenforced(stack, ahead, operation, receiver, arguments);
  }

  /**
   * A call that is neither rejected nor counted, but still timed, as one that gives something back.
   */
  private static @Nullable ResilienceCall exempt(
      FrameStack stack, @Nullable Guard guard, Operation operation, @Nullable Object receiver) {
    if (guard == null || !guard.plan().isEnforced()) {
      return operation.isApplicationCode ? null : underOuterDeadline(stack, operation, receiver);
    }
    WatchedFrame frame = new WatchedFrame(stack, guard.environment, operation, null);
    frame.receiver = receiver;
    frame.boundBy(guard);
    return frame.inherit(null);
  }

  private static @Nullable ResilienceCall unenforced(
      FrameStack stack,
      Route route,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    if (route.shadows.isEmpty()) {
      return route.guard != null || !operation.isApplicationCode
          ? underOuterDeadline(stack, operation, receiver)
          : null;
    }
    ShadowDriver shadows = ShadowDriver.start(stack, route.shadows, operation, receiver, arguments);
    WatchedFrame frame =
        new WatchedFrame(stack, route.shadows.get(0).environment(), operation, null);
    frame.shadows = shadows;
    frame.receiver = receiver;
    return frame.inherit(null);
  }

  @Override
  public <T extends Operation & AsyncOperation> @Nullable ResilienceCall async(
      Route route, T operation, @Nullable Object receiver, @Nullable Object[] arguments) {
    FrameStack stack = FrameStack.current();
    if (stack.isInOwnCall()) {
      return null;
    }
    Route ahead = stack.unpassed(route, operation, null);
    Guard guard = (Guard) ahead.guard;
    Plan plan = enforcedPlan(stack, guard, operation);
    if (guard != null && plan != null) {
      return new AsyncDriver(stack, ahead, guard, plan, operation, receiver, arguments, null)
          .enter(stack);
    }
    if (stack.isExempt()) {
      return null;
    }
    if (ahead.shadows.isEmpty()) {
      Frame timed = frameToCancel(stack, route.isEmpty(), operation, arguments);
      return timed == null ? null : UnguardedAsyncWork.atExit(timed, operation);
    }
    ShadowDriver shadows = ShadowDriver.start(stack, ahead.shadows, operation, receiver, arguments);
    ShadowedFuture frame = new ShadowedFuture(stack, ahead.shadows.get(0).environment(), operation);
    frame.shadows = shadows;
    frame.start(Environment.NEVER);
    return frame;
  }

  @Override
  public <T extends Operation & StartsAttempts> boolean start(
      Route route,
      T operation,
      @Nullable Object receiver,
      @Nullable Object[] arguments,
      @Nullable EnclosingAttempt enclosing) {
    AttemptRecord outer = (AttemptRecord) enclosing;
    FrameStack stack = FrameStack.current();
    if (stack.isInOwnCall()) {
      return false;
    }
    Route ahead = stack.unpassed(route, operation, outer);
    Guard guard = (Guard) ahead.guard;
    Plan plan = enforcedPlan(stack, guard, operation);
    if (guard != null && plan != null) {
      new AsyncDriver(stack, ahead, guard, plan, operation, receiver, arguments, outer)
          .start(stack);
      return true;
    }
    if (stack.isExempt()) {
      return false;
    }
    Frame timed = frameToCancel(stack, route.guard == null, operation, arguments);
    if (timed == null && ahead.shadows.isEmpty()) {
      return false;
    }
    ShadowDriver shadows = ShadowDriver.start(stack, ahead.shadows, operation, receiver, arguments);
    Environment environment =
        timed != null ? timed.environment : ahead.shadows.get(0).environment();
    Object outcome = UnenforcedAttempt.run(stack, shadows, environment, operation, outer);
    if (timed != null) {
      UnguardedAsyncWork.by(timed, operation, outcome);
    }
    return true;
  }

  @Override
  public ResilienceCall marked(Environment environment, Stoppable work) {
    return new WatchedFrame(FrameStack.current(), environment, work, null).inherit(null);
  }

  @Override
  public @Nullable ResilienceCall afterwards(@Nullable GuardView view, Stoppable work) {
    Guard guard = (Guard) view;
    FrameStack stack = FrameStack.current();
    if (guard == null
        || guard.plan().idleNanos == Environment.NEVER
        || guard.plan().rule.mode != Rule.Mode.ENFORCE) {
      return underOuterDeadline(stack, work, null);
    }
    return new WatchedFrame(stack, guard.environment, work, null).inherit(guard);
  }

  @Override
  public boolean isEnforcing(ResilienceCall token) {
    return token instanceof BlockingDriver;
  }

  private static @Nullable ResilienceCall underOuterDeadline(
      FrameStack stack, Stoppable work, @Nullable Object receiver) {
    Frame outer = stack.top;
    if (outer == null || outer.deadline == Environment.NEVER) {
      return null;
    }
    WatchedFrame frame = new WatchedFrame(stack, outer.environment, work, null);
    frame.receiver = receiver;
    return frame.inherit(null);
  }

  /** A call that begins inside one that has run out of time may be cleaning up after it. */
  private static boolean isOverdue(FrameStack stack) {
    Frame top = stack.top;
    return top != null && top.deadline != Environment.NEVER && top.isOverdue(top.environment.now());
  }

  /**
   * The guard's plan, if it is to act on this call. It leaves alone a call that may be cleaning up,
   * unless the client diverts that call, which could otherwise overtake earlier ones.
   */
  private static @Nullable Plan enforcedPlan(
      FrameStack stack, @Nullable Guard guard, Operation operation) {
    Plan plan = guard == null ? null : guard.plan();
    if (guard == null || plan == null || !plan.isEnforced()) {
      return null; // A reload may have come since the route was found.
    }
    return (stack.isExempt() || isOverdue(stack)) && !isDiverted(guard, plan, operation)
        ? null
        : plan;
  }

  private static boolean isDiverted(Guard guard, Plan plan, Operation operation) {
    if (!plan.hasFallback) {
      return false;
    }
    Call call = new Call();
    call.begin(guard, plan, operation, null, null);
    return Operations.answers(operation).reasonToDivert(call) != null;
  }

  /**
   * The call whose timeout is to cancel an async read that no guard acts on; null if there is none.
   */
  private static @Nullable Frame frameToCancel(
      FrameStack stack, boolean hasNoGuard, Operation operation, @Nullable Object[] arguments) {
    Frame top = stack.top;
    return top != null
            && top.deadline != Environment.NEVER
            && (hasNoGuard || isOverdue(stack))
            && Operations.onlyReads(operation, arguments)
        ? top
        : null;
  }
}

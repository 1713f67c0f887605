package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Call;
import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Operation;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.Route;
import dev.resilience.agent.guard.Stoppable;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * Where adapters hand a woven method's entry to the guards. Null lets the method run as written.
 */
public final class Calls {
  private Calls() {}

  /** A call that has ended when its method returns. */
  public static @Nullable ResilienceCall blocking(
      Route route,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    return blocking(CallStack.current(), route, operation, receiver, arguments);
  }

  /** The same, for an adapter that has the current thread's stack at hand. */
  public static @Nullable ResilienceCall blocking(
      CallStack stack,
      Route route,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    if (stack.isInOwnCall()) {
      return null;
    }
    Route ahead = stack.unpassed(route, operation, null);
    Guard guard = ahead.guard;
    if (stack.isExempt()) {
      return exempt(stack, guard, operation, receiver);
    }
    if (guard != null && !isOverdue(stack)) {
      Plan plan = guard.plan();
      if (enforces(plan)) {
        return stack.nextFrame().enter(ahead, guard, plan, operation, receiver, arguments);
      }
    }
    return unenforced(stack, ahead, operation, receiver, arguments);
  }

  /**
   * A call that is neither rejected nor counted, but still timed, as one that gives something back.
   */
  public static @Nullable ResilienceCall exempt(
      CallStack stack, @Nullable Guard guard, Operation operation, @Nullable Object receiver) {
    if (guard == null || !enforces(guard.plan())) {
      return operation.knowsHowToStop() ? underOuterDeadline(stack, operation, receiver) : null;
    }
    WatchedFrame frame = new WatchedFrame(stack, guard.environment, operation, null);
    frame.receiver = receiver;
    frame.boundBy(guard);
    return frame.inherit(null);
  }

  private static @Nullable ResilienceCall unenforced(
      CallStack stack,
      Route route,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    if (route.shadows.isEmpty()) {
      return route.guard != null || operation.knowsHowToStop()
          ? underOuterDeadline(stack, operation, receiver)
          : null;
    }
    Shadows shadows = Shadows.start(stack, route.shadows, operation, receiver, arguments);
    WatchedFrame frame = new WatchedFrame(stack, route.shadows.get(0).environment, operation, null);
    frame.shadows = shadows;
    frame.receiver = receiver;
    return frame.inherit(null);
  }

  /** A call whose outcome comes after its method has returned. */
  public static @Nullable ResilienceCall async(
      Route route, Operation operation, @Nullable Object receiver, @Nullable Object[] arguments) {
    CallStack stack = CallStack.current();
    if (stack.isInOwnCall() || stack.isExempt()) {
      return null;
    }
    Route ahead = stack.unpassed(route, operation, null);
    Guard guard = ahead.guard;
    Plan plan = guard == null ? null : guard.plan();
    if (guard != null && plan != null && enforces(plan) && !isOverdue(stack)) {
      return new AsyncCall(stack, ahead, guard, plan, operation, receiver, arguments, null)
          .enter(stack);
    }
    if (ahead.shadows.isEmpty()) {
      Frame outer = stack.top;
      return outer != null
              && outer.deadline != Environment.NEVER
              && (route.isEmpty() || isOverdue(stack))
              && operation.knowsHowToStop()
          ? new Adopted(outer, operation)
          : null;
    }
    Shadows shadows = Shadows.start(stack, ahead.shadows, operation, receiver, arguments);
    ShadowedFuture frame = new ShadowedFuture(stack, ahead.shadows.get(0).environment, operation);
    frame.shadows = shadows;
    frame.start(Environment.NEVER);
    return frame;
  }

  /**
   * Starts an async call that no woven method stands around, with its first attempt on this thread
   * if it is let in at once. Returns false, having done nothing, if it has neither a guard to pass
   * nor a deadline around it.
   *
   * @param outer the attempts that it is inside, besides those on this thread
   */
  public static <T extends Operation & Attempts> boolean start(
      Route route,
      T operation,
      @Nullable Object receiver,
      @Nullable Object[] arguments,
      @Nullable AttemptRecord outer) {
    CallStack stack = CallStack.current();
    if (stack.isInOwnCall() || stack.isExempt()) {
      return false;
    }
    Route ahead = stack.unpassed(route, operation, outer);
    Guard guard = ahead.guard;
    Plan plan = guard == null ? null : guard.plan();
    if (guard != null && plan != null && enforces(plan) && !isOverdue(stack)) {
      new AsyncCall(stack, ahead, guard, plan, operation, receiver, arguments, outer).start(stack);
      return true;
    }
    Frame top = stack.top;
    Frame timed =
        top != null
                && top.deadline != Environment.NEVER
                && (route.guard == null || isOverdue(stack))
                && operation.knowsHowToStop()
            ? top
            : null;
    if (timed == null && ahead.shadows.isEmpty()) {
      return false;
    }
    Shadows shadows = Shadows.start(stack, ahead.shadows, operation, receiver, arguments);
    Environment environment = timed != null ? timed.environment : ahead.shadows.get(0).environment;
    Object outcome = SoleAttempt.run(stack, shadows, environment, operation, outer);
    if (timed != null) {
      new Adopted(timed, operation).exit(outcome, null, null);
    }
    return true;
  }

  /** Work that passes no guard, but that the calls inside it must know of. */
  public static ResilienceCall marked(Environment environment, Stoppable work) {
    return new WatchedFrame(CallStack.current(), environment, work, null).inherit(null);
  }

  /**
   * What comes after a call, such as one read of its body or a commit: bounded by the guard's idle
   * timeout, if it has one, and by the deadline of an enclosing call. Code that is not woven passes
   * the outcome to the token's {@code exit}, which throws if it timed out.
   */
  public static @Nullable ResilienceCall afterwards(@Nullable Guard guard, Stoppable work) {
    CallStack stack = CallStack.current();
    if (guard == null
        || guard.plan().idleNanos == Environment.NEVER
        || guard.plan().rule.mode != Rule.Mode.ENFORCE) {
      return underOuterDeadline(stack, work, null);
    }
    return new WatchedFrame(stack, guard.environment, work, null).inherit(guard);
  }

  /** Whether a token from {@link #blocking} has its operation act, and not only answer. */
  public static boolean isEnforcing(ResilienceCall token) {
    return token instanceof GuardedFrame;
  }

  private static @Nullable ResilienceCall underOuterDeadline(
      CallStack stack, Stoppable work, @Nullable Object receiver) {
    Frame outer = stack.top;
    if (outer == null || outer.deadline == Environment.NEVER) {
      return null;
    }
    WatchedFrame frame = new WatchedFrame(stack, outer.environment, work, null);
    frame.receiver = receiver;
    return frame.inherit(null);
  }

  /** A call that begins inside one that has run out of time may be cleaning up after it. */
  private static boolean isOverdue(CallStack stack) {
    Frame top = stack.top;
    return top != null && top.deadline != Environment.NEVER && top.isOverdue(top.environment.now());
  }

  /** A reload may have come since the route was found. */
  private static boolean enforces(Plan plan) {
    return plan.rule.mode == Rule.Mode.ENFORCE || plan.rule.mode == Rule.Mode.FORCED_OPEN;
  }

  /** Runs an attempt from outside the woven method. */
  @SuppressWarnings("FutureReturnValueIgnored") // The driver follows what an attempt returns.
  static @Nullable Object reenter(Call call) throws Throwable {
    @Nullable Object[] replacements = call.operation().beforeAttempt(call);
    if (call.operation() instanceof Attempts) {
      return ((Attempts) call.operation()).attempt(call.deadline());
    }
    return call.operation()
        .reentry
        .invoke(call.receiver(), replacements != null ? replacements : call.arguments());
  }
}

package dev.resilience.agent.spi;

import dev.resilience.agent.runtime.Environment;
import org.jspecify.annotations.Nullable;

/**
 * Where adapters hand a woven method's entry to the guards. An adapter returns the token that it is
 * given, and null lets the method run as written.
 */
public interface Calls {
  static Calls get() {
    return Core.ForWovenCode.CALLS;
  }

  /**
   * Ends a token that lies inside an adapter's own, and that never runs its body again. Returns the
   * exception that the method is to throw, or null if there is none.
   */
  static @Nullable Throwable failureAtExit(
      @Nullable ResilienceCall token,
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    if (token != null) {
      token.left = true;
      try {
        token.exit(result, thrown, arguments);
      } catch (Throwable replacement) {
        return replacement;
      }
    }
    return thrown;
  }

  /** Enters a call that has ended when its method returns. */
  default @Nullable ResilienceCall blocking(
      Route route,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    return blocking(CallStack.current(), route, operation, receiver, arguments);
  }

  /** Does the same, for an adapter that has the current thread's stack at hand. */
  @Nullable ResilienceCall blocking(
      CallStack stack,
      Route route,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments);

  /** Whether a token from {@link #blocking} has its operation act, and not only answer. */
  boolean isEnforcing(ResilienceCall token);

  /** Enters a call whose outcome comes after its method has returned. */
  <T extends Operation & AsyncOperation> @Nullable ResilienceCall async(
      Route route, T operation, @Nullable Object receiver, @Nullable Object[] arguments);

  /**
   * Starts an async call that no woven method stands around, with its first attempt on this thread
   * if it is let in at once. Returns false, having done nothing, if it has neither a guard to pass
   * nor a deadline around it.
   *
   * @param outer the attempt that it is inside, besides those on this thread
   */
  <T extends Operation & StartsAttempts> boolean start(
      Route route,
      T operation,
      @Nullable Object receiver,
      @Nullable Object[] arguments,
      @Nullable EnclosingAttempt outer);

  /** Enters work that passes no guard, but that the calls inside it must know of. */
  ResilienceCall marked(Environment environment, Stoppable work);

  /**
   * Enters what comes after a call, such as one read of its body or a commit. That is bounded by
   * the guard's idle timeout, if it has one, and by the deadline of an enclosing call. Code that is
   * not woven passes the outcome to the token's {@code exit}, which throws if it timed out.
   */
  @Nullable ResilienceCall afterwards(@Nullable GuardView guard, Stoppable work);
}

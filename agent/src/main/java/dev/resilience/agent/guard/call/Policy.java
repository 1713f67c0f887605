package dev.resilience.agent.guard.call;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One policy's part in a call. {@link Policies} says when each is asked. A policy lets the call go
 * on to the next by returning null, and otherwise returns what the driver is to do.
 */
abstract class Policy {
  /** The policy that is asked after this one. It is set once, before the plan is in force. */
  @Nullable Policy next;

  abstract @Nullable Step apply(Call call);

  /**
   * Asks a policy and those after it, until one answers. This is no loop because the JIT compiler
   * makes slower code of the whole healthy call around one. It takes two policies at a time, since
   * the compiler inlines a recursive call only once.
   */
  static @Nullable Step applyFrom(@Nullable Policy first, Call call) {
    if (first == null) {
      return null;
    }
    Step step = first.apply(call);
    Policy second = first.next;
    if (step != null || second == null) {
      return step;
    }
    step = second.apply(call);
    return step != null || second.next == null ? step : applyFrom(second.next, call);
  }

  /** Goes on after a wait that this policy has asked for with {@link Admitter#waitAt}. */
  @Nullable Step afterWait(Call call) {
    return null;
  }

  /** Draws whether a call is among a share of all calls, from 0 to 1. */
  static boolean isAmong(double share) {
    return share >= 1 || ThreadLocalRandom.current().nextDouble() < share;
  }
}

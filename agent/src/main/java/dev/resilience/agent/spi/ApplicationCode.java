package dev.resilience.agent.spi;

import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * Marks {@link Stoppable} work as the application's own code. Such work has catch and finally
 * blocks, makes calls of its own, and can be stopped no better than the call that it is inside.
 */
public interface ApplicationCode {

  /** Turns a rejection or a timeout of ours into the exception that the rule asks for, if any. */
  default Throwable asRuleThrows(Rule rule, Throwable ours) {
    return ours;
  }

  /** Whether others may have this result, or the future that gave it, so that it must stay open. */
  default boolean isShared(@Nullable Object receiver, Object result, @Nullable Object future) {
    return false;
  }

  /** Whether a pool's thread waits for a lock of the current thread, which waits for it in turn. */
  default boolean waitsForCaller(CallView call, Thread pooled) {
    return false;
  }

  /** Is told that an attempt has changed data in a transaction that its caller was to end. */
  default void wroteInCallersTransaction() {}
}

package dev.resilience.agent.spi;

import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * What a client may read of a call that passes a guard. A thread reuses the object behind it, so
 * whoever reads it after the method that was given it has returned takes a {@link #snapshot}.
 */
public interface CallView {
  GuardView guard();

  /** The rule as it was when the call began. */
  Rule rule();

  @Nullable Object receiver();

  /** The original arguments. */
  @Nullable Object[] arguments();

  /** How many attempts have ended, with the client's own re-sends. */
  int attempts();

  /** The verdict on the last attempt. */
  Verdict verdict();

  @Nullable Object result();

  @Nullable Throwable thrown();

  /** Whether the outcome is other than what the body last returned or threw. */
  boolean isReplaced();

  /** Why the call was turned away before any attempt; null if it was not. */
  @Nullable Refusal refusal();

  default boolean wasRejected() {
    return refusal() != null;
  }

  /** When the running attempt was let in, as a time of {@link Environment#now}. */
  long admittedAt();

  /** When the running attempt is to be stopped. The time moves on while a request's body does. */
  long stopsAt();

  /** The rule's timeout, or {@link Environment#NEVER}. */
  long timeoutNanos();

  /** The rule's idle timeout, or {@link Environment#NEVER}. */
  long idleNanos();

  /**
   * Whether the thread that made the call is in a static initializer, and may be waiting for it. A
   * client's own timer must not stop the call meanwhile. Asking may take a stack trace.
   */
  boolean isInStaticInitializer();

  /** Copies the call's rule, arguments and deadline, for use on any thread and at any time. */
  CallView snapshot();

  /** On a snapshot: whether a failed answer may be dropped for another. */
  boolean mayReplaceFailure();

  /** Logs once that a part of the rule has no effect on this call. */
  void warnOnce(String message);
}

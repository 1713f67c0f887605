package dev.resilience.agent.guard;

import org.jspecify.annotations.Nullable;

/**
 * The message, or the batch, that a consumer's thread is handling. That thread's calls wait where
 * others would be rejected. Each broker's adapter says how long its message may be kept.
 */
public abstract class MessageInHand {
  private static final ThreadLocal<@Nullable MessageInHand> CURRENT = new ThreadLocal<>();

  /** The consumer's wait before its next message. */
  public final ConsumerPause pause;

  /** When half the timeout of the broker's or the container's transaction has passed. */
  private volatile long transactionDeadline = Environment.NEVER;

  protected MessageInHand(ConsumerPause pause) {
    this.pause = pause;
  }

  public static @Nullable MessageInHand current() {
    return CURRENT.get();
  }

  /** Makes this the current thread's message, and returns the one that it had. */
  public static @Nullable MessageInHand replace(@Nullable MessageInHand message) {
    MessageInHand previous = CURRENT.get();
    CURRENT.set(message);
    return previous;
  }

  /** Tells of a transaction around the message that times out after this long. */
  public final void transactionBegan(long timeoutNanos) {
    transactionDeadline = pause.environment.now() + timeoutNanos / 2;
  }

  public final void transactionEnded() {
    transactionDeadline = Environment.NEVER;
  }

  /** Whether the transaction around the message, if there is one, leaves time to wait. */
  public final boolean transactionAllowsWait() {
    return pause.environment.now() < transactionDeadline;
  }

  /**
   * Whether the current thread still handles this message. Nothing marks the end of a message that
   * was polled for, so its thread may have gone on to other work.
   */
  protected boolean isStillHandled() {
    return true;
  }

  /** Whether the consumer is not being stopped, and the broker leaves it time to wait. */
  protected abstract boolean mayBeKept();

  /** Is called during each wait, for a broker whose deadline can be pushed back. */
  protected void extendDeadline() {}

  /**
   * Is called when a wait ends early. Returns whether the broker is now sure to deliver the message
   * again, whatever the application makes of a rejection.
   */
  protected boolean handBack() {
    return false;
  }
}

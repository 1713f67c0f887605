package dev.resilience.agent.spi;

import org.jspecify.annotations.Nullable;

/** What the adapters of the JDK's sockets and threads tell and ask those who stop calls. */
public interface Stopping {
  static Stopping get() {
    return Core.ForWovenCode.STOPPING;
  }

  /** Returns null if the current thread is inside no call and runs no abort. */
  @Nullable ThreadSockets socketsOfThread();

  /** Whether a stop ended the last operation that the current thread entered. */
  boolean wasLastSocketStopped();

  /** Is told of every interrupt before it lands, and returns whether it may. */
  boolean mayInterruptLand(Thread target);

  /**
   * Takes the agent's interrupt off the current thread, before it enters code that one would harm.
   */
  void clearOurInterrupt();

  /** Whether the current thread runs a client's own abort. */
  boolean isInAbort();

  /** Whether it runs one whose time is up, so that its request may never be answered. */
  boolean isAbortCutShort();
}

package dev.resilience.agent.spi;

import org.jspecify.annotations.Nullable;

/** What the adapters of the JDK's sockets and threads tell and ask those who stop calls. */
public interface Stopping {
  static Stopping get() {
    return Core.ForWovenCode.STOPPING;
  }

  /** Whether a deadline could want the socket closed that the current thread is about to use. */
  boolean watchesSockets();

  /** Enters one blocking operation on a socket. Returns null for a part of one that is entered. */
  @Nullable ResilienceCall enter(BlockedSocket socket, BlockedSocket.Use use);

  /** Whether a stop ended the last operation that the current thread entered. */
  boolean wasLastSocketStopped();

  /** The current thread's work, if it follows writes. That needs no deadline. */
  @Nullable SocketObserver followerOfWrites();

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

package dev.resilience.agent.spi;

import org.jspecify.annotations.Nullable;

/** The blocking socket operations of one thread that is inside a call. Only that thread uses it. */
public interface ThreadSockets {
  /** Describes one of the JDK's kinds of socket. A healthy operation seldom needs that. */
  interface Describer {
    BlockedSocket describe(Object socket, @Nullable Object peer);
  }

  /** Whether a deadline could want the socket closed that the thread is about to use. */
  boolean areWatched();

  /** The thread's work, if it follows writes. That needs no deadline. */
  @Nullable SocketObserver followerOfWrites();

  /**
   * Enters one operation that is watched. Returns null for a part of one that is entered.
   *
   * @param peer null if the socket itself can tell it, even once it is closed
   * @param bytes the length of a write, or {@link Integer#MAX_VALUE} if that is unknown
   */
  @Nullable ResilienceCall enter(
      Describer describer, Object socket, @Nullable Object peer, BlockedSocket.Use use, int bytes);
}

package dev.resilience.agent.spi;

import org.jspecify.annotations.Nullable;

/** Work that wants to know what happens on the blocking sockets that its thread uses. */
public interface SocketObserver {
  /** Whether {@link #wrote} is to be called. Large writes are then made in pieces. */
  default boolean followsWrites() {
    return false;
  }

  default void wrote(int bytes, BlockedSocket socket) {}

  /**
   * Is called after each blocking write that the work makes under a deadline.
   *
   * @param bytes its length, or {@link Integer#MAX_VALUE} if that is unknown
   */
  default void wroteToSocket(int bytes) {}

  /** The agent has closed the socket to this peer, since the work ran out of time. */
  default void wasStoppedOn(@Nullable Object peer) {}
}

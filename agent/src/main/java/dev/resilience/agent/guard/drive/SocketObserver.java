package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.deadline.SocketSlot;
import org.jspecify.annotations.Nullable;

/** Work that wants to know what happens on the blocking sockets that its thread uses. */
public interface SocketObserver {
  /** Whether {@link #wrote} is to be called. Large writes are then made in pieces. */
  boolean followsWrites();

  void wrote(int bytes, SocketSlot.Blocked socket);

  /** The agent has closed the socket to this peer, since the work ran out of time. */
  default void wasStoppedOn(@Nullable Object peer) {}
}

package dev.resilience.agent.spi;

import org.jspecify.annotations.Nullable;

/** A socket in the middle of one blocking operation. */
public interface BlockedSocket {
  /** What is done with a socket. */
  enum Use {
    CONNECT,
    READ,
    WRITE
  }

  /** Returns the socket's peer, as an object that can be compared. */
  @Nullable Object address();

  /** Returns the local port, or 0 if that is unknown. */
  int localPort();

  /** Wakes the thread. It does not block. */
  void close();
}

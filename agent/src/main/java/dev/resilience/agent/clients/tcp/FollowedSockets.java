package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.peers.Peers;
import dev.resilience.agent.weave.WeakIdentityMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link Connection} of a socket. Every read and write of the JVM asks, and most sockets
 * have none, so that answer costs no look-up in the map.
 */
final class FollowedSockets {
  /** The key is the socket's {@link java.net.SocketImpl}, or its channel. */
  private static final WeakIdentityMap<Object, Connection> CONNECTIONS = new WeakIdentityMap<>();

  /**
   * A mark for the hash of each socket that has ever been followed. A stale mark costs a look-up.
   * Whatever hands a connected socket to another thread also makes its mark visible there.
   */
  private static final boolean[] MARKS = new boolean[4096];

  private static volatile boolean hasAny;

  private FollowedSockets() {}

  /** Is false for as long as every connection has belonged to a guarded client. */
  static boolean mayIncludeAny() {
    return hasAny || Peers.ALL.hasEarlierConnections();
  }

  static @Nullable Connection get(Object socket) {
    return MARKS[placeOf(socket)] ? CONNECTIONS.get(socket) : null;
  }

  /** Returns the connection that the socket now has. */
  static Connection add(Object socket, Connection connection) {
    MARKS[placeOf(socket)] = true;
    hasAny = true;
    return CONNECTIONS.putIfAbsent(socket, connection);
  }

  static void remove(Object socket) {
    CONNECTIONS.remove(socket);
  }

  private static int placeOf(Object socket) {
    return System.identityHashCode(socket) & (MARKS.length - 1);
  }
}

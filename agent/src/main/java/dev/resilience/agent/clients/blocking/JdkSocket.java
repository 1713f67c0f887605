package dev.resilience.agent.clients.blocking;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.ThreadSockets;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.net.Socket;
import java.net.SocketImpl;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * A channel, or the {@link SocketImpl} below a {@link Socket}. Closing the latter does not tell its
 * owner, so {@link IsClosed} does.
 */
final class JdkSocket implements BlockedSocket {
  static final ThreadSockets.Describer DESCRIBER = JdkSocket::new;

  private static final WeakIdentityMap<Object, Boolean> CLOSED = new WeakIdentityMap<>();

  /** Spares {@link Socket#isClosed}, which some drivers call often, a look at that map. */
  private static volatile boolean anyWasClosed;

  private final Object socket;

  /** Is null for a connected {@link SocketImpl}, which knows its peer. */
  private final @Nullable Object peer;

  JdkSocket(Object socket, @Nullable Object peer) {
    this.socket = socket;
    this.peer = peer;
  }

  @Override
  public @Nullable Object address() {
    return peer == null && socket instanceof SocketImpl ? SocketImpls.remoteOf(socket) : peer;
  }

  @Override
  public int localPort() {
    return socket instanceof SocketImpl
        ? SocketImpls.localPortOf(socket)
        : Math.max(0, ((SocketChannel) socket).socket().getLocalPort());
  }

  @Override
  public void close() {
    if (SocketImpls.close(socket) && socket instanceof SocketImpl) {
      anyWasClosed = true;
      CLOSED.putIfAbsent(socket, true);
    }
  }

  /** Makes {@link Socket#isClosed} true once the agent has closed the socket below it. */
  static final class IsClosed implements Adapter {
    @Override
    public boolean wantsArguments() {
      return false;
    }

    @Override
    public @Nullable ResilienceCall enter(
        @Nullable Object socket, @Nullable Object @Nullable [] arguments) {
      return anyWasClosed && !CLOSED.isEmpty() && wasClosed(socket)
          ? Skipped.returning(true)
          : null;
    }

    private static boolean wasClosed(@Nullable Object socket) {
      // From Java 13, an implementation for proxies stands in front of the real one.
      for (Object each = Fields.read(socket, "impl");
          each != null;
          each = Fields.read(each, "delegate")) {
        if (CLOSED.get(each) != null) {
          return true;
        }
      }
      CLOSED.expunge(); // Else one timeout would leave every later call this longer way.
      return false;
    }
  }
}

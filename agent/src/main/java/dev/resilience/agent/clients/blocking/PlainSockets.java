package dev.resilience.agent.clients.blocking;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.net.Socket;
import java.net.SocketImpl;
import org.jspecify.annotations.Nullable;

/**
 * Stops a {@link Socket} by closing the {@link SocketImpl} below it, which does not know its owner.
 */
final class PlainSockets {
  private static final WeakIdentityMap<Object, Boolean> CLOSED = new WeakIdentityMap<>();

  private PlainSockets() {}

  /** Makes {@link Socket#isClosed} true once the agent has closed the socket below it. */
  static final class IsClosed implements Adapter {
    @Override
    public boolean wantsArguments() {
      return false;
    }

    @Override
    public @Nullable ResilienceCall enter(
        @Nullable Object socket, @Nullable Object @Nullable [] arguments) {
      if (CLOSED.isEmpty()) {
        return null;
      }
      // From Java 13, an implementation for proxies stands in front of the real one.
      for (Object each = Fields.read(socket, "impl");
          each != null;
          each = Fields.read(each, "delegate")) {
        if (CLOSED.get(each) != null) {
          return Skipped.returning(true);
        }
      }
      CLOSED.expunge(); // Else one timeout would leave every later call this longer way.
      return null;
    }
  }

  static BlockedSocket blocked(Object socket, @Nullable Object connectingTo) {
    return new BlockedSocket() {
      @Override
      public @Nullable Object address() {
        return connectingTo != null ? connectingTo : SocketImpls.remoteOf(socket);
      }

      @Override
      public int localPort() {
        return SocketImpls.localPortOf(socket);
      }

      @Override
      public void close() {
        if (SocketImpls.close(socket)) {
          CLOSED.putIfAbsent(socket, true);
        }
      }
    };
  }
}

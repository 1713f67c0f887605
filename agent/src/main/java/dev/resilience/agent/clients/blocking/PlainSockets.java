package dev.resilience.agent.clients.blocking;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketImpl;
import org.jspecify.annotations.Nullable;

/**
 * Reads and closes the {@link SocketImpl} below a {@link Socket}, which does not know its owner.
 */
final class PlainSockets {
  private static final WeakIdentityMap<Object, Boolean> CLOSED = new WeakIdentityMap<>();

  private final PrivateField<InetAddress> address = new PrivateField<>(SocketImpl.class, "address");
  private final PrivateField<Integer> port = new PrivateField<>(SocketImpl.class, "port");
  private final PrivateField<Integer> localPort = new PrivateField<>(SocketImpl.class, "localport");
  private final MethodHandle close;

  PlainSockets() throws ReflectiveOperationException {
    close =
        Access.lookup().findVirtual(SocketImpl.class, "close", MethodType.methodType(void.class));
  }

  /** Makes {@link Socket#isClosed} true once the agent has closed the socket below it. */
  static Adapter isClosed(Site site) throws ReflectiveOperationException {
    PrivateField<Object> below = new PrivateField<>(site.type(), "impl");
    return (socket, arguments) -> {
      if (socket == null || CLOSED.isEmpty()) {
        return null;
      }
      // From Java 13, an implementation for proxies stands in front of the real one.
      for (Object each = below.get(socket); each != null; each = Fields.read(each, "delegate")) {
        if (CLOSED.get(each) != null) {
          return Skipped.returning(true);
        }
      }
      return null;
    };
  }

  BlockedSocket blocked(Object socket, @Nullable Object connectingTo) {
    return new BlockedSocket() {
      /** Is read only once a call has hung, which spares every healthy read and write. */
      @Override
      public Object address() {
        return connectingTo != null
            ? connectingTo
            : new InetSocketAddress(address.get(socket), port.require(socket));
      }

      @Override
      public int localPort() {
        return localPort.require(socket);
      }

      @Override
      public void close() {
        try {
          close.invokeExact((SocketImpl) socket);
          CLOSED.putIfAbsent(socket, true);
        } catch (Throwable alreadyBroken) {
          // Then its thread is awake too.
        }
      }
    };
  }
}

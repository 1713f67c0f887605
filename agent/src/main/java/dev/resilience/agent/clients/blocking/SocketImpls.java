package dev.resilience.agent.clients.blocking;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.weave.PrivateField;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketImpl;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Reads and closes a {@link SocketImpl}. Healthy calls seldom need that, so the members are looked
 * up in the background after the start, and not at the application's first read or write.
 */
public final class SocketImpls {
  private static final PrivateField<InetAddress> ADDRESS;
  private static final PrivateField<Integer> PORT;
  private static final PrivateField<Integer> LOCAL_PORT;
  private static final MethodHandle CLOSE;

  static {
    try {
      ADDRESS = new PrivateField<>(SocketImpl.class, "address");
      PORT = new PrivateField<>(SocketImpl.class, "port");
      LOCAL_PORT = new PrivateField<>(SocketImpl.class, "localport");
      CLOSE =
          Access.lookup().findVirtual(SocketImpl.class, "close", MethodType.methodType(void.class));
    } catch (ReflectiveOperationException impossible) {
      throw new IllegalStateException("these members are in the JDK's API", impossible);
    }
  }

  private SocketImpls() {}

  public static @Nullable InetSocketAddress remoteOf(Object socket) {
    InetAddress address = ADDRESS.get(socket);
    return address == null ? null : new InetSocketAddress(address, PORT.require(socket));
  }

  public static int localPortOf(Object socket) {
    return LOCAL_PORT.require(socket);
  }

  /** Takes a channel too. Returns false if the socket was broken already. */
  public static boolean close(Object socket) {
    try {
      if (socket instanceof SocketImpl) {
        CLOSE.invokeExact((SocketImpl) socket);
      } else {
        ((SocketChannel) socket).close();
      }
      return true;
    } catch (Throwable alreadyBroken) {
      return false;
    }
  }
}

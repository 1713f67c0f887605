package dev.resilience.agent.clients.blocking;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.guard.deadline.SocketSlot;
import dev.resilience.agent.guard.drive.SocketUse;
import dev.resilience.agent.weave.Adapter;
import java.io.Closeable;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketImpl;
import java.nio.channels.SocketChannel;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Notes the socket of one blocking operation. It works below {@code Socket}, so that closing never
 * waits for TLS to say goodbye.
 */
final class SocketAdapter implements Adapter {
  private final boolean connects;
  private final Finder finder;

  private interface Finder {
    SocketSlot.@Nullable Blocked find(Object receiver, @Nullable Object connectingTo)
        throws Throwable;
  }

  private SocketAdapter(boolean connects, Finder finder) {
    this.connects = connects;
    this.finder = finder;
  }

  static Adapter ofSocket(boolean connects) throws ReflectiveOperationException {
    return new SocketAdapter(connects, plainSockets());
  }

  static Adapter ofStream(Class<?> stream) throws ReflectiveOperationException {
    MethodHandle socket =
        Access.lookup()
            .findGetter(stream, "impl", Class.forName("java.net.AbstractPlainSocketImpl"));
    Finder plain = plainSockets();
    return new SocketAdapter(
        false, (receiver, connectingTo) -> plain.find(socket.invoke(receiver), null));
  }

  static Adapter ofChannel(String method) {
    return new SocketAdapter(
        method.toLowerCase(Locale.ROOT).endsWith("connect"),
        (receiver, connectingTo) -> {
          SocketChannel channel = (SocketChannel) receiver;
          // One that does not block belongs to an event loop, and carries other calls.
          if (!channel.isBlocking() || !channel.isOpen()) {
            return null;
          }
          return blocked(connectingTo != null ? connectingTo : channel.getRemoteAddress(), channel);
        });
  }

  private static Finder plainSockets() throws ReflectiveOperationException {
    MethodHandle address =
        Access.lookup().findGetter(SocketImpl.class, "address", InetAddress.class);
    MethodHandle port = Access.lookup().findGetter(SocketImpl.class, "port", int.class);
    MethodHandle close =
        Access.lookup().findVirtual(SocketImpl.class, "close", MethodType.methodType(void.class));
    return (receiver, connectingTo) ->
        new SocketSlot.Blocked() {
          /** Read only once a call has hung, which spares every healthy read and write. */
          @Override
          public @Nullable Object address() {
            SocketImpl socket = (SocketImpl) receiver;
            try {
              return connectingTo != null
                  ? connectingTo
                  : new InetSocketAddress(
                      (InetAddress) address.invokeExact(socket), (int) port.invokeExact(socket));
            } catch (Throwable e) {
              throw new IllegalStateException(e);
            }
          }

          @Override
          public void close() {
            try {
              close.invokeExact((SocketImpl) receiver);
            } catch (Throwable alreadyBroken) {
              // Then its thread is awake too.
            }
          }
        };
  }

  private static SocketSlot.Blocked blocked(@Nullable Object peer, Closeable socket) {
    return new SocketSlot.Blocked() {
      @Override
      public @Nullable Object address() {
        return peer;
      }

      @Override
      public void close() {
        try {
          socket.close();
        } catch (IOException alreadyBroken) {
          // Then its thread is awake too.
        }
      }
    };
  }

  @Override
  public boolean wantsArguments() {
    return connects;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) throws Throwable {
    SocketUse use = SocketUse.ifWatched();
    if (receiver == null || use == null) {
      return null;
    }
    SocketSlot.Blocked socket;
    try {
      socket = finder.find(receiver, connects && arguments != null ? arguments[0] : null);
    } catch (IOException closedMeanwhile) {
      return null;
    }
    return socket == null ? null : use.enter(socket);
  }
}

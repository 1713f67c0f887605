package dev.resilience.agent.clients.blocking;

import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.BlockedSocket.Use;
import dev.resilience.agent.spi.SocketObserver;
import dev.resilience.agent.spi.Stopping;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Notes the socket of one blocking operation. It works below {@code Socket}, so that closing never
 * waits for TLS to say goodbye.
 */
final class SocketAdapter implements Adapter {
  private final Use kind;

  /** Whether the arguments are an array to write, an offset and a length. */
  private final boolean writesArray;

  private final Finder finder;

  private interface Finder {
    @Nullable BlockedSocket find(Object receiver, @Nullable Object connectingTo) throws Throwable;
  }

  private SocketAdapter(Site site, Finder finder) {
    this.kind = kindOf(site);
    writesArray = kind == Use.WRITE && site.method.descriptor.startsWith("([B");
    this.finder = finder;
  }

  private static Use kindOf(Site site) {
    String method = site.name().toLowerCase(Locale.ROOT);
    if (method.endsWith("connect")) {
      return Use.CONNECT;
    }
    return method.contains("write") ? Use.WRITE : Use.READ;
  }

  static Adapter ofSocket(Site site) {
    return new SocketAdapter(site, PlainSockets::blocked);
  }

  static Adapter ofStream(Site site) throws ReflectiveOperationException {
    PrivateField<Object> socket = new PrivateField<>(site.type(), "impl");
    return new SocketAdapter(
        site, (stream, none) -> PlainSockets.blocked(socket.require(stream), null));
  }

  static Adapter ofChannel(Site site) {
    return new SocketAdapter(
        site,
        (receiver, connectingTo) -> {
          SocketChannel channel = (SocketChannel) receiver;
          // One that does not block belongs to an event loop, and carries other calls.
          if (!channel.isBlocking() || !channel.isOpen()) {
            return null;
          }
          return blocked(connectingTo != null ? connectingTo : channel.getRemoteAddress(), channel);
        });
  }

  private static BlockedSocket blocked(@Nullable Object peer, SocketChannel socket) {
    return new BlockedSocket() {
      @Override
      public @Nullable Object address() {
        return peer;
      }

      @Override
      public int localPort() {
        return Math.max(0, socket.socket().getLocalPort());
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
    return kind == Use.CONNECT || (writesArray && Stopping.get().followerOfWrites() != null);
  }

  @Override
  public boolean changesItsWants() {
    return writesArray;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) throws Throwable {
    boolean isWatched = Stopping.get().watchesSockets();
    boolean connects = kind == Use.CONNECT;
    SocketObserver follower =
        !writesArray || arguments == null ? null : Stopping.get().followerOfWrites();
    if (receiver == null || (!isWatched && follower == null)) {
      return null;
    }
    BlockedSocket socket;
    try {
      socket = finder.find(receiver, connects && arguments != null ? arguments[0] : null);
    } catch (IOException closedMeanwhile) {
      return null;
    }
    if (socket == null) {
      return null;
    }
    ResilienceCall token = isWatched ? Stopping.get().enter(socket, kind) : null;
    return follower == null || arguments == null
        ? token
        : new WriteInPieces(follower, socket, token, arguments);
  }
}

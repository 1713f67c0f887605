package dev.resilience.agent.clients.blocking;

import static java.util.Objects.requireNonNull;

import dev.resilience.agent.spi.BlockedSocket.Use;
import dev.resilience.agent.spi.SocketObserver;
import dev.resilience.agent.spi.Stopping;
import dev.resilience.agent.spi.ThreadSockets;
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
public final class SocketAdapter implements Adapter {
  private final Use use;

  /** Whether the arguments are an array to write, an offset and a length. */
  private final boolean writesArray;

  private final boolean isOfChannel;

  /** Up to Java 12 the woven class is a stream, which has the socket in this field. */
  private final @Nullable PrivateField<Object> socketOfStream;

  public SocketAdapter(Site site) throws ReflectiveOperationException {
    String method = site.name().toLowerCase(Locale.ROOT);
    use =
        method.endsWith("connect") ? Use.CONNECT : method.contains("write") ? Use.WRITE : Use.READ;
    writesArray = use == Use.WRITE && site.method.descriptor.startsWith("([B");
    isOfChannel = site.className.endsWith("ChannelImpl");
    socketOfStream =
        site.className.endsWith("Stream") ? new PrivateField<>(site.type(), "impl") : null;
  }

  public boolean writes() {
    return use == Use.WRITE;
  }

  /** Returns the {@link java.net.SocketImpl} or the channel that a woven method works on. */
  public Object socketOf(Object receiver) {
    return socketOfStream == null ? receiver : socketOfStream.require(receiver);
  }

  @Override
  public boolean wantsArguments() {
    return use == Use.CONNECT || writesArray;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    ThreadSockets sockets = Stopping.get().socketsOfThread();
    if (receiver == null || sockets == null) {
      return null;
    }
    boolean isWatched = sockets.areWatched();
    boolean hasLength = writesArray && arguments != null;
    SocketObserver follower = hasLength ? sockets.followerOfWrites() : null;
    if (!isWatched && follower == null) {
      return null;
    }
    Object socket = socketOf(receiver);
    Object peer = use == Use.CONNECT && arguments != null ? arguments[0] : null;
    if (isOfChannel) {
      SocketChannel channel = (SocketChannel) socket;
      try {
        // One that does not block belongs to an event loop, and carries other calls.
        if (!channel.isBlocking() || !channel.isOpen()) {
          return null;
        }
        peer = peer != null ? peer : channel.getRemoteAddress();
      } catch (IOException closedMeanwhile) {
        return null;
      }
    }
    int bytes =
        hasLength ? (Integer) requireNonNull(requireNonNull(arguments)[2]) : Integer.MAX_VALUE;
    ResilienceCall token =
        isWatched ? sockets.enter(JdkSocket.DESCRIBER, socket, peer, use, bytes) : null;
    return follower == null || arguments == null
        ? token
        : new WriteInPieces(follower, new JdkSocket(socket, peer), token, arguments);
  }
}

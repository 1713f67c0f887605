package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.peers.Peer;
import dev.resilience.agent.peers.Peers;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketImpl;
import org.jspecify.annotations.Nullable;

/**
 * Counts the bytes of a read or a write, and bounds a read that waits for a reply. While every
 * connection belongs to a guarded client, it finds that there is nothing to do from two counters.
 */
final class TransferAdapter implements Adapter {
  private final Site site;
  private final boolean writes;

  /** Up to Java 12 the woven class is a stream, which has the socket in this field. */
  private final @Nullable PrivateField<Object> socketOfStream;

  /** A socket has its local port in this field, and a channel its local address. */
  private final PrivateField<Object> local;

  TransferAdapter(Site site, boolean writes) throws ReflectiveOperationException {
    this.site = site;
    this.writes = writes;
    socketOfStream =
        site.className.endsWith("Stream") ? new PrivateField<>(site.type(), "impl") : null;
    local =
        site.className.endsWith("ChannelImpl")
            ? new PrivateField<>(site.type(), "localAddress")
            : new PrivateField<>(SocketImpl.class, "localport");
  }

  private static boolean mayBeFollowed() {
    return !Connection.FOLLOWED.isEmpty() || Peers.ALL.hasEarlierConnections();
  }

  @Override
  public boolean wantsArguments() {
    return writes && mayBeFollowed();
  }

  @Override
  public boolean changesItsWants() {
    return writes;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    if (receiver == null || !mayBeFollowed()) {
      return null;
    }
    Object socket = socketOfStream == null ? receiver : socketOfStream.require(receiver);
    Connection connection = Connection.FOLLOWED.get(socket);
    if (writes && connection != null && connection.peer != null && connection.peer.isDropped) {
      connection = connection.followAnew(socket, site.rulebook.current());
    }
    if (connection == null && Peers.ALL.hasEarlierConnections()) {
      connection = followIfOpenedEarlier(socket);
    }
    if (connection == null) {
      return null;
    }
    if (!writes) {
      return read(connection, socket);
    }
    return arguments == null ? null : write(connection, socket, arguments);
  }

  private @Nullable Connection followIfOpenedEarlier(Object socket) {
    Object end = local.get(socket);
    int localPort =
        end instanceof InetSocketAddress
            ? ((InetSocketAddress) end).getPort()
            : end instanceof Integer ? (Integer) end : 0;
    if (!Peers.ALL.claimEarlierConnection(localPort)) {
      return null;
    }
    InetSocketAddress remote = remoteOf(socket);
    return remote == null || Connection.isAgentsOwn(CallStack.current())
        ? null
        : Connection.follow(socket, remote, Peers.ALL.use(remote), site.rulebook.current());
  }

  private static @Nullable InetSocketAddress remoteOf(Object socket) {
    if (socket instanceof SocketImpl) {
      Integer port = (Integer) Fields.read(socket, "port");
      InetAddress address = (InetAddress) Fields.read(socket, "address");
      return port == null || address == null ? null : new InetSocketAddress(address, port);
    }
    Object remote = Fields.read(socket, "remoteAddress");
    return remote instanceof InetSocketAddress ? (InetSocketAddress) remote : null;
  }

  /** The arguments are an array with an offset and a length, or else begin with buffers. */
  private @Nullable ResilienceCall write(
      Connection connection, Object socket, @Nullable Object[] arguments) {
    connection.lastWriter = Thread.currentThread().getId();
    connection.sampleCaller();
    Examination examination = connection.examination;
    if (examination != null) {
      ActiveRules rules = site.rulebook.current();
      boolean blocks = Connection.blocks(socket);
      if (examination.finish(
          rules, arguments, blocks, blocks && connection.route(rules).guard != null)) {
        connection.examination = null;
      }
    }
    if (connection.peer != null && arguments[0] instanceof byte[]) {
      Connection.count(connection.peer.bytesSent, arguments[2]);
      return null;
    }
    return connection.countsSent;
  }

  private @Nullable ResilienceCall read(Connection connection, Object socket) {
    ResilienceCall bound =
        connection.lastWriter == Thread.currentThread().getId() && Connection.blocks(socket)
            ? WaitForReply.begin(connection.route(site.rulebook.current()))
            : null;
    Peer peer = connection.peer;
    if (bound == null || peer == null) {
      return bound != null ? bound : connection.countsReceived;
    }
    ResilienceCall token =
        new OnExit(bound, (count, thrown) -> Connection.count(peer.bytesReceived, count));
    token.wantsResult = true;
    return token;
  }
}

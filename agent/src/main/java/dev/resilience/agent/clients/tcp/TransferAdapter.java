package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.clients.blocking.SocketAdapter;
import dev.resilience.agent.clients.blocking.SocketImpls;
import dev.resilience.agent.peers.Peers;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Stopping;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import java.net.SocketImpl;
import org.jspecify.annotations.Nullable;

/**
 * Counts the bytes of a read or a write, and bounds a read that waits for a reply. While every
 * connection belongs to a guarded client, it finds that there is nothing to do from two flags. It
 * includes the {@link SocketAdapter}, since a second advice would cost every operation more.
 */
final class TransferAdapter implements Adapter {
  private final Site site;
  private final boolean writes;

  private final SocketAdapter deadlines;

  TransferAdapter(Site site) throws ReflectiveOperationException {
    this.site = site;
    deadlines = new SocketAdapter(site);
    writes = deadlines.writes();
  }

  @Override
  public boolean wantsArguments() {
    return deadlines.wantsArguments() || (writes && FollowedSockets.mayIncludeAny());
  }

  @Override
  public boolean changesItsWants() {
    return writes && !deadlines.wantsArguments();
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    // This comes first, since a wait for a reply sets a deadline.
    ResilienceCall outer =
        receiver != null && FollowedSockets.mayIncludeAny()
            ? follow(deadlines.socketOf(receiver), arguments)
            : null;
    if (outer == null) {
      return deadlines.enter(receiver, arguments);
    }
    try {
      return Stopping.get().socketsOfThread() == null
          ? outer
          : new Nested(outer, receiver, arguments);
    } catch (RuntimeException | Error fault) {
      site.rulebook.environment.events.fault(site, fault);
      return outer; // It has begun, and so needs its exit.
    }
  }

  /** Both tokens of one operation. Neither runs it again, since only an array goes in pieces. */
  private final class Nested extends ResilienceCall {
    private final ResilienceCall outer;
    private final @Nullable ResilienceCall inner;

    Nested(
        ResilienceCall outer, @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
      this.outer = outer;
      inner = deadlines.enter(receiver, arguments);
      skip = inner != null && inner.skip;
      wantsResult = true;
    }

    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments)
        throws Throwable {
      Throwable failure = Calls.failureAtExit(inner, result, thrown, arguments);
      failure = Calls.failureAtExit(outer, failure == null ? result : null, failure, arguments);
      if (failure != null) {
        throw failure;
      }
      return KEEP;
    }
  }

  private @Nullable ResilienceCall follow(Object socket, @Nullable Object @Nullable [] arguments) {
    Connection connection = FollowedSockets.get(socket);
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
    boolean isChannel = !(socket instanceof SocketImpl);
    Object local =
        isChannel ? Fields.read(socket, "localAddress") : (Object) SocketImpls.localPortOf(socket);
    if (!Peers.ALL.claimEarlierConnection(local)) {
      return null;
    }
    Object remote = isChannel ? Fields.read(socket, "remoteAddress") : SocketImpls.remoteOf(socket);
    return Connection.followEarlier(socket, remote, site.rulebook.current());
  }

  /** The arguments are an array with an offset and a length, or else begin with buffers. */
  private @Nullable ResilienceCall write(
      Connection connection, Object socket, @Nullable Object[] arguments) {
    connection.expectReply();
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
      FtpTransfers.noteWriteTo(connection.peer);
      Connection.count(connection.peer.bytesSent, arguments[2]);
      return null;
    }
    return connection.countsSent;
  }

  private @Nullable ResilienceCall read(Connection connection, Object socket) {
    if (!connection.awaitsServer() || !Connection.blocks(socket)) {
      return connection.countsReceived;
    }
    Route route = connection.route(site.rulebook.current());
    ResilienceCall wait =
        route.isEmpty() || connection.hasRuleOfItsOwnKind
            ? null
            : WaitForReply.begin(connection, route);
    return wait != null ? wait : connection.countsReceived;
  }
}

package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.peers.Peer;
import dev.resilience.agent.peers.Peers;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Notes a connect, and makes it a call if it blocks and a {@code tcp} rule covers it. */
final class ConnectAdapter implements Adapter {
  private final Site site;

  ConnectAdapter(Site site) {
    this.site = site;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object socket, @Nullable Object @Nullable [] arguments) {
    if (socket == null || arguments == null || !(arguments[0] instanceof InetSocketAddress)) {
      return null;
    }
    InetSocketAddress address = (InetSocketAddress) arguments[0];
    CallStack stack = CallStack.current();
    if (Connection.isAgentsOwn(stack)) {
      Peers.ALL.noteAgentsOwn(address);
      return null;
    }
    Peer ftpServer = FtpTransfers.serverOfConnect();
    Peer peer = ftpServer != null ? ftpServer : Peers.ALL.use(address);
    if (peer != null) {
      peer.connects.increment();
    }
    Connection connection = Connection.follow(socket, address, peer, site.rulebook.current());
    if (connection == null) {
      return null;
    }
    connection.sampleCaller();
    Route route =
        Connection.blocks(socket) ? connection.route(site.rulebook.current()) : Route.NONE;
    if (route.isEmpty()) {
      return null;
    }
    if (ftpServer == null) {
      connection.opener = Thread.currentThread().getId();
    }
    Connect connect = new Connect(site, socket, connection, route);
    return Calls.get().blocking(stack, route, connect, socket, arguments);
  }
}

package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.peers.Peer;
import dev.resilience.agent.peers.Peers;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/** Samples the caller where it hands a connect or a write to one of Netty's event loops. */
final class NettyAdapter implements Adapter {
  private final Site site;
  private final boolean writes;

  NettyAdapter(Site site, boolean writes) {
    this.site = site;
    this.writes = writes;
  }

  @Override
  public boolean wantsArguments() {
    return !writes;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    Peer peer = null;
    if (writes && receiver != null && FollowedSockets.mayIncludeAny()) {
      Connection connection = beforeWrite(receiver);
      peer = connection == null ? null : connection.peer;
    } else if (!writes && arguments != null && arguments[0] instanceof InetSocketAddress) {
      InetSocketAddress address = (InetSocketAddress) arguments[0];
      peer = Connection.isAgentsOwn(CallStack.current()) ? null : Peers.ALL.use(address);
    }
    if (peer != null && peer.callers.wantsSample()) {
      Examination.noteClient(peer, ClientOnStack.find());
      peer.callers.onCall(site.className);
    }
    return null;
  }

  /** Returns the channel's connection if it is followed, having noted what the write shows. */
  private @Nullable Connection beforeWrite(Object channel) {
    Object ofJdk = Fields.read(channel, "ch");
    Object socket = ofJdk != null ? ofJdk : Fields.read(channel, "socket");
    // Netty's old blocking transport has a Socket there, which TransferAdapter follows.
    if (socket == null || socket instanceof Socket) {
      return null;
    }
    Connection connection = FollowedSockets.get(socket);
    if (connection == null
        && Peers.ALL.hasEarlierConnections()
        && Peers.ALL.claimEarlierConnection(Fields.get(channel, "localAddress"))) {
      Object remote = Fields.get(channel, "remoteAddress");
      connection = Connection.followEarlier(socket, remote, site.rulebook.current());
    }
    Examination examination = connection == null || ofJdk != null ? null : connection.examination;
    if (connection != null && examination != null) {
      connection.examination = null;
      examination.finishNative(
          site.rulebook.current(), String.valueOf(Fields.get(channel, "pipeline")));
    }
    return connection;
  }
}

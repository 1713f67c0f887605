package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.peers.Peer;
import dev.resilience.agent.peers.Peers;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import java.net.InetSocketAddress;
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
    if (writes && !Connection.FOLLOWED.isEmpty()) {
      Object channel = Fields.read(receiver, "ch");
      Connection connection = channel == null ? null : Connection.FOLLOWED.get(channel);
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
}

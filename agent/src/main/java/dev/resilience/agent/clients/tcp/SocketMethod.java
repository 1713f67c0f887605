package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;

/** What a woven method does. Constants are cheaper at the agent's start than lambdas would be. */
enum SocketMethod implements Adapter.Factory {
  CONNECT,
  TRANSFER,
  NETTY_CONNECT,
  NETTY_WRITE;

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    if (this == CONNECT) {
      return new ConnectAdapter(site);
    }
    if (this == TRANSFER) {
      return new TransferAdapter(site);
    }
    return new NettyAdapter(site, this == NETTY_WRITE);
  }
}

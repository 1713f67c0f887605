package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.blocking.Blocking;
import dev.resilience.agent.peers.Coverage;
import dev.resilience.agent.peers.Peers;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import java.util.Collections;
import java.util.List;

/** The places where a connection is opened, written and read. */
public final class Tcp implements Client {
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return Coverage.needsSockets(rules);
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    Peers.ALL.beginWatching();
    NamedMethods connects = Blocking.connects("connections", SocketMethod.CONNECT);
    return Collections.singletonList(
        Blocking.addTransfers(connects, SocketMethod.TRANSFER)
            .add(
                "sun.nio.ch.UnixAsynchronousSocketChannelImpl", SocketMethod.CONNECT, "implConnect")
            // Netty has sockets of its own on Linux. Its callers are not on the event loop's stack.
            .add("io.netty.channel.unix.Socket", SocketMethod.CONNECT, "connect")
            .add("io.netty.bootstrap.Bootstrap", SocketMethod.NETTY_CONNECT, "doResolveAndConnect")
            .add(
                "io.netty.channel.AbstractChannel",
                SocketMethod.NETTY_WRITE,
                "write",
                "writeAndFlush"));
  }
}

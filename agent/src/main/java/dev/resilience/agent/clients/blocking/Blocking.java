package dev.resilience.agent.clients.blocking;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** The places in the JDK where a thread blocks on a socket. */
public final class Blocking implements Client {

  /** A breaker may stop an HTTP probe early, even where the rule has no timeout. */
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return rules.stopsCalls || !rules.of(Kinds.HTTP).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    Adapter.Factory socket = SocketAdapter::ofSocket;
    Adapter.Factory stream = SocketAdapter::ofStream;
    Adapter.Factory channel = SocketAdapter::ofChannel;
    return Collections.singletonList(
        new NamedMethods("timeouts")
            .add("java.net.Socket", site -> new PlainSockets.IsClosed(), "isClosed")
            // Up to Java 12, and on request up to 17.
            .add("java.net.AbstractPlainSocketImpl", socket, "connect(Ljava/net/SocketAddress;I)")
            .add("java.net.SocketInputStream", stream, "read([BIII)")
            .add("java.net.SocketOutputStream", stream, "socketWrite")
            // From Java 13.
            .add(
                "sun.nio.ch.NioSocketImpl",
                socket,
                "connect(Ljava/net/SocketAddress;I)",
                "read([BII)",
                "write([BII)")
            .add(
                "sun.nio.ch.SocketChannelImpl",
                channel,
                "connect",
                "read",
                "write",
                "blockingConnect",
                "blockingRead",
                "blockingWriteFully"));
  }

  @Override
  public List<String> foldersToInitialize(ActiveRules rules) {
    return Collections.singletonList("clients/blocking");
  }
}

package dev.resilience.agent.clients.blocking;

import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;

/** The places in the JDK where a thread blocks on a socket. */
public final class Blocking {
  private Blocking() {}

  public static Pointcut pointcut() {
    Adapter.Factory socket = SocketAdapter::ofSocket;
    Adapter.Factory stream = SocketAdapter::ofStream;
    Adapter.Factory channel = SocketAdapter::ofChannel;
    return new NamedMethods("timeouts")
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
            "blockingWriteFully");
  }
}

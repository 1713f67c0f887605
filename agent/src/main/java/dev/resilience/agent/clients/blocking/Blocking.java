package dev.resilience.agent.clients.blocking;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.peers.Coverage;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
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
    Adapter.Factory socket = SocketAdapter::new;
    List<Pointcut> all = new ArrayList<>();
    all.add(
        connects("timeouts", socket)
            .add("java.net.Socket", site -> new JdkSocket.IsClosed(), "isClosed"));
    // Where connections are followed, their advice does this work too, so that a read has only one.
    if (!Coverage.needsSockets(rules)) {
      all.add(addTransfers(new NamedMethods("timeouts of reads and writes"), socket));
    }
    return all;
  }

  /** Returns a pointcut for the methods in which a socket or a channel connects. */
  public static NamedMethods connects(String purpose, Adapter.Factory adapter) {
    String connect = "connect(Ljava/net/SocketAddress;I)";
    return new NamedMethods(purpose)
        .add("java.net.AbstractPlainSocketImpl", adapter, connect)
        .add("sun.nio.ch.NioSocketImpl", adapter, connect)
        .add("sun.nio.ch.SocketChannelImpl", adapter, "connect", "blockingConnect");
  }

  /** Adds those in which it reads and writes. Java 13 has replaced the classes in java.net. */
  public static NamedMethods addTransfers(NamedMethods methods, Adapter.Factory adapter) {
    return methods
        .add("java.net.SocketInputStream", adapter, "read([BIII)")
        .add("java.net.SocketOutputStream", adapter, "socketWrite")
        .add("sun.nio.ch.NioSocketImpl", adapter, "read([BII)", "write([BII)")
        .add(
            "sun.nio.ch.SocketChannelImpl",
            adapter,
            "read",
            "write",
            "blockingRead",
            "blockingWriteFully");
  }
}

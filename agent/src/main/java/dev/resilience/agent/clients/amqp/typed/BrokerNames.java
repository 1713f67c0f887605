package dev.resilience.agent.clients.amqp.typed;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.AMQConnection;
import dev.resilience.agent.protocols.messaging.BrokerAddress;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.kind.AddressPattern;
import dev.resilience.rules.kind.Kinds;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Knows which broker each connection goes to. The client keeps only its IP address, so the name
 * that the application gave is followed from its look-up to the socket.
 */
final class BrokerNames {
  /** What the channels of one connection share. */
  static final class ConnectionState {
    volatile BrokerAddress address;

    /** The publishes that are still writing to the socket, although their time is up. */
    final AtomicInteger blockedWrites = new AtomicInteger();

    ConnectionState(BrokerAddress address) {
      this.address = address;
    }
  }

  private final WeakIdentityMap<Object, BrokerAddress> lookedUp = new WeakIdentityMap<>();
  private final WeakIdentityMap<Object, ConnectionState> byFrameHandler = new WeakIdentityMap<>();

  /** The addresses of a name may be different brokers, so then each is a target of its own. */
  void resolved(Object resolver, @Nullable List<?> found) {
    Address named = (Address) Fields.read(resolver, "address");
    if (named == null || found == null) {
      return;
    }
    for (Object each : found) {
      Address address = (Address) each;
      Object resolved = Fields.read(address, "inetAddress");
      String ip = resolved != null ? ((InetAddress) resolved).getHostAddress() : address.getHost();
      lookedUp.putIfAbsent(
          address,
          found.size() == 1
              ? knownAs(address.getPort(), named.getHost(), ip)
              : knownAs(address.getPort(), ip, named.getHost()));
    }
  }

  BrokerAddress at(Address address, Object frameHandlerFactory) {
    BrokerAddress known = lookedUp.get(address);
    boolean isTls = Boolean.TRUE.equals(Fields.read(frameHandlerFactory, "ssl"));
    return known != null
        ? known
        : knownAs(ConnectionFactory.portOrDefault(address.getPort(), isTls), address.getHost());
  }

  void connected(@Nullable Object frameHandler, BrokerAddress broker) {
    if (frameHandler != null) {
      byFrameHandler.putIfAbsent(frameHandler, new ConnectionState(broker));
    }
  }

  ConnectionState of(AMQConnection connection, Site site) {
    ConnectionState known = byFrameHandler.get(connection.getFrameHandler());
    return known != null ? known : ofOlderConnection(connection, site);
  }

  /** The connection was opened before the agent was attached, or before the first rule. */
  private ConnectionState ofOlderConnection(AMQConnection connection, Site site) {
    InetAddress peer = connection.getAddress();
    int port = connection.getPort();
    if (peer == null) {
      return new ConnectionState(knownAs(port));
    }
    String ip = peer.getHostAddress();
    String host = new InetSocketAddress(peer, port).getHostString();
    ConnectionState state =
        byFrameHandler.putIfAbsent(
            connection.getFrameHandler(), new ConnectionState(knownAs(port, host, ip)));
    if (host.equals(ip)) {
      ActiveRules rules = site.rulebook.current();
      site.rulebook.environment.onWorker(() -> findName(state, peer, port, rules));
    }
    return state;
  }

  /** Looks up the hosts that the rules name, for one that has the peer's address. */
  private static void findName(
      ConnectionState state, InetAddress peer, int port, ActiveRules rules) {
    for (ActiveRule active : rules.of(Kinds.AMQP)) {
      for (AddressPattern pattern : active.rule.selector.patterns(Kinds.AMQP)) {
        String name = pattern.exactName();
        String ip = peer.getHostAddress();
        List<InetAddress> all = name == null || name.equals(ip) ? null : addressesOf(name);
        if (name != null && all != null && all.contains(peer)) {
          state.address = all.size() == 1 ? knownAs(port, name, ip) : knownAs(port, ip, name);
          return;
        }
      }
    }
  }

  private static List<InetAddress> addressesOf(String name) {
    try {
      return Arrays.asList(InetAddress.getAllByName(name));
    } catch (UnknownHostException unknown) {
      return Collections.emptyList();
    }
  }

  private static BrokerAddress knownAs(int port, String... hosts) {
    List<InetSocketAddress> addresses = new ArrayList<>();
    for (String host : hosts) {
      if (host != null && port >= 0 && port <= 0xFFFF) {
        addresses.add(InetSocketAddress.createUnresolved(host, port));
      }
    }
    return new BrokerAddress(Kinds.AMQP, addresses);
  }
}

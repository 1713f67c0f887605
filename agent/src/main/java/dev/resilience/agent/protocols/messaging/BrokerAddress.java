package dev.resilience.agent.protocols.messaging;

import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Routes;
import dev.resilience.rules.kind.AddressPattern;
import dev.resilience.rules.kind.Kind;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One broker or cluster, with all the addresses by which a rule may name it. */
public final class BrokerAddress {
  /** Connecting has no destination, so only the patterns that name none select it. */
  public static final String NO_DESTINATION = "";

  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(?:^|[,\\s]|://)(?:[^/@,()\\s]*@)?(\\[[^\\]]+\\]|[\\w.%-]+):(\\d{1,5})");

  /** The routes of further destinations, such as temporary queues, are found at each send. */
  private static final int MOST_ROUTES = 256;

  private final Kind<AddressPattern> kind;
  private final List<InetSocketAddress> addresses;
  private final Map<String, Routes> routes = new ConcurrentHashMap<>();

  /** The first address, which is given unresolved like the others, names the target. */
  public BrokerAddress(Kind<AddressPattern> kind, List<InetSocketAddress> addresses) {
    this.kind = kind;
    this.addresses = addresses;
  }

  /**
   * Reads each {@code host:port} in a list or a URL. The target has the same name in whichever
   * order they are written.
   */
  public static BrokerAddress listedIn(Kind<AddressPattern> kind, String text) {
    List<InetSocketAddress> found = new ArrayList<>();
    for (Matcher each = HOST_AND_PORT.matcher(text); each.find(); ) {
      int port = Integer.parseInt(each.group(2));
      if (port <= 0xFFFF) {
        found.add(InetSocketAddress.createUnresolved(each.group(1), port));
      }
    }
    found.sort(Comparator.comparing(BrokerAddress::label));
    return new BrokerAddress(kind, found);
  }

  /** Finds the guards of a call to a topic, a queue or an exchange. */
  public Route route(ActiveRules rules, String destination) {
    if (addresses.isEmpty()) {
      return Route.NONE;
    }
    Routes known = routes.get(destination);
    if (known == null || known.rules != rules) {
      if (known != null) {
        routes.clear();
      }
      List<ActiveRule> matching = rules.matching(kind, pattern -> matches(pattern, destination));
      known = new Routes(rules, matching, label(addresses.get(0)));
      if (routes.size() < MOST_ROUTES) {
        routes.put(destination, known);
      }
    }
    return known.route();
  }

  private boolean matches(AddressPattern pattern, String destination) {
    for (InetSocketAddress address : addresses) {
      if (pattern.matches(address.getHostString(), address.getPort(), destination)) {
        return true;
      }
    }
    return false;
  }

  private static String label(InetSocketAddress address) {
    String host = address.getHostString().toLowerCase(Locale.ROOT);
    boolean needsBrackets = host.contains(":") && !host.startsWith("[");
    return (needsBrackets ? "[" + host + "]" : host) + ":" + address.getPort();
  }
}

package dev.resilience.agent.clients.mongodb;

import dev.resilience.agent.clients.ServerCall;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.kind.AddressPattern;
import dev.resilience.rules.kind.Kinds;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * A server, a replica set or a sharded cluster, known by the hosts in its connection string. It
 * holds none of the driver's objects, so that it keeps no class loader alive.
 */
final class Deployment {
  private static final WeakIdentityMap<Object, Deployment> BY_CLUSTER = new WeakIdentityMap<>();

  /** These are in alphabetical order, and the first names the target. */
  private final List<InetSocketAddress> seeds = new ArrayList<>();

  private final String target;

  private Deployment(Object settings) {
    String serviceHost = (String) Fields.get(settings, "getSrvHost");
    if (serviceHost != null) {
      seeds.add(InetSocketAddress.createUnresolved(serviceHost, Kinds.MONGODB.defaultPort));
    } else {
      for (Object address : (List<?>) required(settings, "getHosts")) {
        seeds.add(
            InetSocketAddress.createUnresolved(
                (String) required(address, "getHost"), (Integer) required(address, "getPort")));
      }
    }
    seeds.sort(
        Comparator.comparing(InetSocketAddress::getHostString)
            .thenComparing(InetSocketAddress::getPort));
    target = ServerCall.target(firstSeed().getHostString(), firstSeed().getPort());
  }

  static Deployment of(Object cluster) {
    Deployment known = BY_CLUSTER.get(cluster);
    return known != null
        ? known
        : BY_CLUSTER.putIfAbsent(cluster, new Deployment(required(cluster, "getSettings")));
  }

  private static Object required(Object owner, String getter) {
    return Objects.requireNonNull(Fields.call(owner, getter));
  }

  InetSocketAddress firstSeed() {
    return seeds.get(0);
  }

  Route route(Site site, String database) {
    return Route.of(
        site.rulebook.current().matching(Kinds.MONGODB, pattern -> matches(pattern, database)),
        target,
        null);
  }

  private boolean matches(AddressPattern pattern, String database) {
    for (InetSocketAddress seed : seeds) {
      if (pattern.matches(seed.getHostString(), seed.getPort(), database)) {
        return true;
      }
    }
    return false;
  }
}

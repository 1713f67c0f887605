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
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A server, a replica set or a sharded cluster, known by the hosts in its connection string. It
 * holds none of the driver's objects, so that it keeps no class loader alive.
 */
final class Deployment {
  private static final WeakIdentityMap<Object, Deployment> BY_CLUSTER = new WeakIdentityMap<>();

  /** These are in alphabetical order, and the first names the target. */
  private final List<InetSocketAddress> seeds = new ArrayList<>();

  private final String target;

  /** The addresses are the driver's. The name of a service record, if any, stands for them. */
  private Deployment(@Nullable String serviceHost, List<?> addresses) {
    if (serviceHost != null) {
      seeds.add(InetSocketAddress.createUnresolved(serviceHost, Kinds.MONGODB.defaultPort));
    } else {
      for (Object address : addresses) {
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
    if (known != null) {
      return known;
    }
    Object settings = required(cluster, "getSettings");
    String serviceHost = (String) Fields.get(settings, "getSrvHost");
    List<?> hosts = (List<?>) required(settings, "getHosts");
    return BY_CLUSTER.putIfAbsent(cluster, new Deployment(serviceHost, hosts));
  }

  /** Stands for a cursor's deployment, where only the server that has the cursor is known. */
  static Deployment ofServerCursor(Object cursor) {
    return new Deployment(null, Collections.singletonList(required(cursor, "getAddress")));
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

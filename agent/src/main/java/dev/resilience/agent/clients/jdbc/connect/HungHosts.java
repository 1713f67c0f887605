package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.weave.Fields;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has MySQL's driver pass over a host on which a connect was stopped. The driver always begins with
 * its first host. If that hangs for longer than the timeout, it would never come to the second, so
 * the next connects fail on the first at once.
 */
final class HungHosts {
  /** How long MySQL's driver passes over a host on which a connect was stopped. */
  private static final long AVOID_NANOS = 30_000_000_000L;

  private static final int MOST_HOSTS = 256;

  /** When a connect was last stopped, by host and port. */
  private static final Map<String, Long> HUNG_AT = new ConcurrentHashMap<>();

  private HungHosts() {}

  /** The token of one connect, which the driver's proxy makes to one of its hosts. */
  static @Nullable ResilienceCall connect(Object proxy, @Nullable Object target) {
    String host = nameOf(target);
    Object listed = Fields.read(proxy, "hostsList");
    Object hosts = listed != null ? listed : Fields.read(proxy, "hostList");
    if (!(hosts instanceof List)) {
      return null;
    }
    List<String> names =
        ((List<?>) hosts).stream().map(HungHosts::nameOf).collect(Collectors.toList());
    if (hasHung(host) && !names.stream().allMatch(HungHosts::hasHung)) {
      return Skipped.throwing(
          new SQLException("resilience: passed over a host that has hung", "08S01"));
    }
    return new OnExit(
        null,
        (connection, thrown) -> {
          if (thrown == null) {
            HUNG_AT.remove(host);
            Session session = Session.behindResult(connection);
            if (session != null) {
              session.willBeDroppedOnceClosed();
            }
          } else if (!Failover.isLate()) {
            names.forEach(HUNG_AT::remove); // The host that hung may be the only one left.
          } else {
            HUNG_AT.keySet().removeIf(other -> !hasHung(other));
            if (HUNG_AT.size() < MOST_HOSTS) {
              HUNG_AT.put(host, System.nanoTime());
            }
          }
        });
  }

  private static String nameOf(@Nullable Object host) {
    return String.valueOf(host instanceof String ? host : Fields.get(host, "getHostPortPair"));
  }

  private static boolean hasHung(String host) {
    Long at = HUNG_AT.get(host);
    return at != null && System.nanoTime() - at < AVOID_NANOS;
  }
}

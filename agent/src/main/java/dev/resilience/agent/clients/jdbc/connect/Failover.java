package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.statement.Execution;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.clients.jdbc.work.Unguarded;
import dev.resilience.agent.protocols.sql.SqlFailures;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a driver with several hosts from looking for another on behalf of a call that has been
 * stopped. Such a driver takes a stop for its server's failure, and would try again for half a
 * minute, or send the statement a second time. It finds a new host when it is next given work.
 */
public final class Failover implements Adapter {
  /** How long after a stop the application and its pool may take to roll back and to close. */
  private static final long CLEAN_UP_NANOS = 2_000_000_000;

  /** When a search was last left out for a stopped call, by the driver's object that searches. */
  private static final WeakIdentityMap<Object, AtomicLong> STOPPED_AT = new WeakIdentityMap<>();

  /** How long MySQL's driver passes over a host on which a connect was stopped. */
  private static final long AVOID_NANOS = 30_000_000_000L;

  private static final int MOST_HOSTS = 256;

  /** When that was, by host and port. */
  private static final Map<String, Long> HUNG_AT = new ConcurrentHashMap<>();

  /** Whether the method searches for a new host. If not, it connects to one host of a search. */
  private final boolean searches;

  private final boolean returnsNothing;

  public Failover(Site site) {
    returnsNothing = site.name().equals("pickNewConnection");
    searches = returnsNothing || site.name().equals("reConnect");
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object driver, @Nullable Object @Nullable [] arguments) {
    if (searches ? !isForStoppedCall(driver) : !isLate()) {
      return searches || driver == null || arguments == null
          ? null
          : connect(driver, nameOf(arguments[0]));
    }
    // No driver goes on to its next host after this exception.
    String message =
        "resilience: stopped the call: its timeout passed while the driver had no host";
    return returnsNothing
        ? Skipped.returning(null)
        : Skipped.throwing(SqlFailures.timeout(message, new SQLException(message, "08006")));
  }

  /**
   * The driver always begins with its first host. If that hangs for longer than the timeout, it
   * would never come to the second, so the next connects fail on the first at once.
   */
  private static @Nullable ResilienceCall connect(Object proxy, String host) {
    Object listed = Fields.read(proxy, "hostsList");
    Object hosts = listed != null ? listed : Fields.read(proxy, "hostList");
    if (!(hosts instanceof List)) {
      return null;
    }
    List<String> names =
        ((List<?>) hosts).stream().map(Failover::nameOf).collect(Collectors.toList());
    if (hasHung(host) && !names.stream().allMatch(Failover::hasHung)) {
      return Skipped.throwing(
          new SQLException("resilience: passed over a host that has hung", "08S01"));
    }
    return new OnExit(
        null,
        (connection, thrown) -> {
          if (thrown == null) {
            HUNG_AT.remove(host);
            Session session =
                connection instanceof Connection ? Session.behind((Connection) connection) : null;
            if (session != null) {
              session.willBeDroppedOnceClosed();
            }
          } else if (!isLate()) {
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

  private static boolean isLate() {
    CallStack stack = CallStack.current();
    return stack.isLate() && stack.enclosing(JdbcWork.class) != null;
  }

  private static boolean isForStoppedCall(@Nullable Object searcher) {
    if (searcher == null) {
      return false;
    }
    JdbcWork work = CallStack.current().enclosing(JdbcWork.class);
    // A connection that is being opened needs its first host.
    if (!(work instanceof Connecting) && work != Unguarded.MAINTENANCE && isLate()) {
      STOPPED_AT.putIfAbsent(searcher, new AtomicLong()).set(System.nanoTime());
      return true;
    }
    AtomicLong stoppedAt = work instanceof Execution ? null : STOPPED_AT.get(searcher);
    return stoppedAt != null && System.nanoTime() - stoppedAt.get() < CLEAN_UP_NANOS;
  }
}

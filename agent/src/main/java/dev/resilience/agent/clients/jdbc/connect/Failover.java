package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.jdbc.statement.Execution;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.protocols.sql.SqlFailures;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;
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
          : HungHosts.connect(driver, arguments[0]);
    }
    // No driver goes on to its next host after this exception.
    String message =
        "resilience: stopped the call: its timeout passed while the driver had no host";
    return returnsNothing
        ? Skipped.returning(null)
        : Skipped.throwing(SqlFailures.timeout(message, new SQLException(message, "08006")));
  }

  /** Whether the thread is in JDBC work whose timeout has passed. */
  static boolean isLate() {
    CallStack stack = CallStack.current();
    return stack.isLate() && stack.enclosing(JdbcWork.class) != null;
  }

  private static boolean isForStoppedCall(@Nullable Object searcher) {
    if (searcher == null) {
      return false;
    }
    JdbcWork work = CallStack.current().enclosing(JdbcWork.class);
    // A connection that is being opened needs its first host.
    if (!(work instanceof Connecting) && (work == null || !work.isMaintenance()) && isLate()) {
      STOPPED_AT.putIfAbsent(searcher, new AtomicLong()).set(System.nanoTime());
      return true;
    }
    AtomicLong stoppedAt = work instanceof Execution ? null : STOPPED_AT.get(searcher);
    return stoppedAt != null && System.nanoTime() - stoppedAt.get() < CLEAN_UP_NANOS;
  }
}

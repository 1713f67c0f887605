package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.jdbc.session.PhysicalConnections;
import dev.resilience.agent.clients.jdbc.session.Replacement;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.clients.jdbc.work.Unguarded;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/**
 * Marks a pool's own work, since rejecting its test query would cost it a good connection. It also
 * makes a pool drop a connection that its driver knows to be closed. A pool's own new connection is
 * better than a substitute, and is the only cure for one that a restart has closed. DBCP, c3p0 and
 * Druid see to this themselves.
 */
public final class PoolMaintenance implements Adapter {
  private final RulebookView rulebook;

  /** Tomcat's pool validates on lending and on return, which by default checks nothing. */
  private final boolean isTomcatsValidation;

  private PoolMaintenance(Site site) {
    rulebook = site.rulebook;
    isTomcatsValidation = site.name().equals("validate");
  }

  public static Adapter at(Site site) throws ReflectiveOperationException {
    switch (site.name()) {
      case "recycle":
        return inHikari(site);
      case "handleThrowable":
        return afterFailureInC3p0(site);
      default:
        return new PoolMaintenance(site);
    }
  }

  /** c3p0 tests a connection after each exception, before the failed method has returned. */
  private static InstanceAdapter afterFailureInC3p0(Site site) {
    return (pooled, arguments) -> {
      Connection physical = (Connection) Fields.read(pooled, "physicalConnection");
      Unguarded test =
          Unguarded.testAfterFailure(
              CallStack.current().enclosing(JdbcWork.class),
              physical == null ? null : Session.ifPhysical(physical));
      return Calls.get().marked(site.rulebook.environment, test);
    };
  }

  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public ResilienceCall enter(@Nullable Object owner, @Nullable Object @Nullable [] arguments) {
    return isTomcatsValidation && isDead((Connection) Fields.get(owner, "getConnection"), rulebook)
        ? Skipped.returning(false)
        : Calls.get().marked(rulebook.environment, Unguarded.MAINTENANCE);
  }

  /**
   * HikariCP goes by SQLState, which misses H2's, and tests no connection that is in steady use.
   */
  private static InstanceAdapter inHikari(Site recycle) throws ReflectiveOperationException {
    Class<?> entry = recycle.methodType().parameterType(0);
    MethodHandle connection = Access.lookup().findGetter(entry, "connection", Connection.class);
    MethodHandle evict =
        Access.lookup().findVirtual(entry, "markEvicted", MethodType.methodType(void.class));
    return (pool, arguments) -> {
      if (isDead((Connection) connection.invoke(arguments[0]), recycle.rulebook)) {
        evict.invoke(arguments[0]);
      }
      return null;
    };
  }

  /** False where no rule enforces, since a shadow rule changes nothing. */
  private static boolean isDead(@Nullable Connection connection, RulebookView rulebook) {
    Session due =
        connection != null && Replacement.wasAnyDue() ? Session.ifPhysical(connection) : null;
    if (connection == null
        || !(due != null ? due.isClosed() : PhysicalConnections.isClosed(connection))) {
      return false;
    }
    ActiveRules rules = rulebook.current();
    Session session = Session.behind(connection);
    return rules.stopsMethods || (session != null && session.guard(rules) != null);
  }
}

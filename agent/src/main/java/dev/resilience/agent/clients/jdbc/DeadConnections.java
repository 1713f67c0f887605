package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.jdbc.connection.PhysicalConnections;
import dev.resilience.agent.clients.jdbc.connection.Session;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/**
 * Makes a pool drop a connection that its driver knows to be closed. A pool's own new connection is
 * better than a substitute, and is the only cure for one that a restart has closed. DBCP, c3p0 and
 * Druid see to this themselves.
 */
final class DeadConnections {
  private DeadConnections() {}

  /**
   * Tomcat's pool asks {@code validate} on lending and on return, which by default checks nothing.
   */
  static Adapter inTomcat(Site validate) throws ReflectiveOperationException {
    MethodHandle connection =
        Access.lookup()
            .findVirtual(validate.type(), "getConnection", MethodType.methodType(Connection.class));
    return (pooled, arguments) ->
        isDead((Connection) connection.invoke(pooled), validate)
            ? Skipped.returning(false)
            : Calls.get().marked(validate.rulebook.environment, Unguarded.MAINTENANCE);
  }

  /**
   * HikariCP goes by SQLState, which misses H2's, and tests no connection that is in steady use.
   */
  static Adapter inHikari(Site recycle) throws ReflectiveOperationException {
    Class<?> entry = recycle.methodType().parameterType(0);
    MethodHandle connection = Access.lookup().findGetter(entry, "connection", Connection.class);
    MethodHandle evict =
        Access.lookup().findVirtual(entry, "markEvicted", MethodType.methodType(void.class));
    return (pool, arguments) -> {
      if (arguments != null && isDead((Connection) connection.invoke(arguments[0]), recycle)) {
        evict.invoke(arguments[0]);
      }
      return null;
    };
  }

  /** False where no rule enforces, since a shadow rule changes nothing. */
  private static boolean isDead(@Nullable Connection connection, Site site) {
    if (connection == null || !PhysicalConnections.isClosed(connection)) {
      return false;
    }
    ActiveRules rules = site.rulebook.current();
    Session session = Session.behind(connection);
    return rules.stopsMethods || (session != null && session.guard(rules) != null);
  }
}

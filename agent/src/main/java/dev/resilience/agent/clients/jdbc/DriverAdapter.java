package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.Afterwards;
import dev.resilience.agent.clients.jdbc.connection.Database;
import dev.resilience.agent.clients.jdbc.connection.Session;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Guards {@code Driver.connect}, where the application asks for it and not a pool. */
final class DriverAdapter implements Adapter {
  private static final ApiNames NAMES =
      new ApiNames(
          Arrays.asList("java.sql.Driver", "java.sql.DriverManager"), "connect", "getConnection");

  private final Site site;

  DriverAdapter(Site site) {
    this.site = site;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    if (!(receiver instanceof Driver)
        || arguments == null
        || arguments[0] == null
        || stack.isInOwnCall()) {
      return null;
    }
    String url = (String) arguments[0];
    if (stack.enclosing(JdbcWork.class) != null) {
      return new Afterwards(
          Calls.get()
              .afterwards(
                  null, awaitsLogin(url) ? Unguarded.AWAITING_LOGIN : Unguarded.MAINTENANCE),
          (connection, thrown) -> {
            Session session = connection == null ? null : Session.behind((Connection) connection);
            if (session != null) {
              session.leadsTo(Database.at(url));
              session.use(site.rulebook.environment.now());
            }
          });
    }
    try {
      if (!((Driver) receiver).acceptsURL(url)) {
        return null; // DriverManager asks every driver in turn.
      }
    } catch (SQLException malformed) {
      return null;
    }
    return new Connecting(site, Database.at(url), null, awaitsLogin(url))
        .enter(NAMES, receiver, arguments);
  }

  /**
   * With a login timeout, PostgreSQL's driver waits for a thread; SQL Server's sleeps between
   * tries.
   */
  private static boolean awaitsLogin(String url) {
    return url.startsWith("jdbc:postgresql:") || url.startsWith("jdbc:sqlserver:");
  }
}

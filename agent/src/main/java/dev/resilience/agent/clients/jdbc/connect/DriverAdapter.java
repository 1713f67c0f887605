package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.jdbc.session.Database;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.clients.jdbc.work.Unguarded;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.weave.Site;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Guards {@code Driver.connect}, where the application asks for it and not a pool. */
public final class DriverAdapter implements InstanceAdapter {
  private static final ApiNames NAMES =
      new ApiNames(
          Arrays.asList("java.sql.Driver", "java.sql.DriverManager"), "connect", "getConnection");

  private final Site site;

  public DriverAdapter(Site site) {
    this.site = site;
  }

  @Override
  public @Nullable ResilienceCall on(Object receiver, @Nullable Object[] arguments) {
    CallStack stack = CallStack.current();
    if (!(receiver instanceof Driver) || arguments[0] == null || stack.isInOwnCall()) {
      return null;
    }
    String url = (String) arguments[0];
    if (stack.enclosing(JdbcWork.class) != null) {
      return new OnExit(
          Calls.get()
              .afterwards(
                  null, awaitsLogin(url) ? Unguarded.AWAITING_LOGIN : Unguarded.MAINTENANCE),
          (connection, thrown) -> {
            Session session = Session.behindResult(connection);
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

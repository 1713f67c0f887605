package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.Afterwards;
import dev.resilience.agent.clients.jdbc.connection.Replacement;
import dev.resilience.agent.clients.jdbc.connection.Session;
import dev.resilience.agent.protocols.sql.Dialect;
import dev.resilience.agent.weave.Adapter;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Remembers how each physical connection was opened. A driver or data source is held weakly, since
 * it may lead to the pool, and so back to the connection.
 */
final class Origins {
  private Origins() {}

  /** The adapter for {@code Driver.connect}. */
  static Adapter ofDriver() {
    return (driver, arguments) -> {
      if (!(driver instanceof Driver) || arguments == null) {
        return null;
      }
      WeakReference<Driver> maker = new WeakReference<>((Driver) driver);
      String url = (String) arguments[0];
      Properties kept = copy((Properties) arguments[1]);
      return noting(
          () -> {
            Driver known = maker.get();
            return known == null ? null : known.connect(url, copy(kept));
          });
    };
  }

  private static Properties copy(@Nullable Properties properties) {
    return properties == null ? new Properties() : (Properties) properties.clone();
  }

  /** Only a driver's own data source that keeps no pool is sure to open a new connection. */
  static boolean opensEachConnection(String dataSourceClass) {
    return Dialect.ofDriver(dataSourceClass) != Dialect.OTHER && !dataSourceClass.contains("Pool");
  }

  /** The adapter for the {@code getConnection} of such a data source. */
  static Adapter ofDataSource() {
    return (source, login) -> {
      if (!(source instanceof DataSource)
          || login == null
          || !opensEachConnection(source.getClass().getName())) {
        return null;
      }
      WeakReference<DataSource> maker = new WeakReference<>((DataSource) source);
      return noting(
          () -> {
            DataSource known = maker.get();
            if (known == null) {
              return null;
            }
            return login.length == 0
                ? known.getConnection()
                : known.getConnection((String) login[0], (String) login[1]);
          });
    };
  }

  private static ResilienceCall noting(Replacement.Origin origin) {
    return new Afterwards(
        null,
        (made, thrown) -> {
          Session session = made == null ? null : Session.behind((Connection) made);
          if (session != null && session.physical() == made) {
            note(session, origin);
          }
        });
  }

  private static void note(Session session, Replacement.Origin origin) {
    try {
      Connection physical = Objects.requireNonNull(session.physical());
      session.replacement.settings.setAutoCommit(physical.getAutoCommit());
      session.replacement.cameFrom(origin);
    } catch (SQLException closedAlready) {
      // Then no stop can close it.
    }
  }
}

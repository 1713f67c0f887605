package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.jdbc.session.Replacement;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.protocols.sql.Dialect;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Remembers how each physical connection was opened, by a driver or by its own data source. */
public final class OriginAdapter implements InstanceAdapter {
  /** Only a driver's own data source that keeps no pool is sure to open a new connection. */
  static boolean opensEachConnection(Object dataSource) {
    String name = dataSource.getClass().getName();
    return Dialect.ofDriver(name) != Dialect.OTHER && !name.contains("Pool");
  }

  @Override
  public @Nullable ResilienceCall on(Object maker, @Nullable Object[] arguments) {
    boolean isDriver =
        arguments.length == 2 && !(arguments[1] instanceof String) && maker instanceof Driver;
    boolean opens = isDriver || (maker instanceof DataSource && opensEachConnection(maker));
    return opens ? new OnExit(null, new OpenCall(maker, isDriver, arguments)) : null;
  }

  /** One call that opens a connection. */
  private static final class OpenCall implements OnExit.Note, Replacement.Origin {
    /** The driver or data source may lead to the pool, and so back to the connection. */
    private final WeakReference<Object> maker;

    private final @Nullable Object[] arguments;

    /** Null for a data source. */
    private final @Nullable Properties properties;

    OpenCall(Object maker, boolean isDriver, @Nullable Object[] arguments) {
      this.maker = new WeakReference<>(maker);
      this.arguments = isDriver ? new Object[] {arguments[0]} : arguments;
      properties = isDriver ? copy((Properties) arguments[1]) : null;
    }

    private static Properties copy(@Nullable Properties properties) {
      return properties == null ? new Properties() : (Properties) properties.clone();
    }

    @Override
    public void take(@Nullable Object made, @Nullable Throwable thrown) {
      Session session = Session.behindResult(made);
      try {
        if (made != null && session != null && session.physical() == made) {
          session.replacement.settings.setAutoCommit(((Connection) made).getAutoCommit());
          session.replacement.cameFrom(this);
        }
      } catch (SQLException closedAlready) {
        // Then no stop can close it.
      }
    }

    @Override
    public @Nullable Connection open() throws SQLException {
      Object known = maker.get();
      if (known == null) {
        return null;
      }
      if (properties != null) {
        return ((Driver) known).connect((String) arguments[0], copy(properties));
      }
      return arguments.length == 0
          ? ((DataSource) known).getConnection()
          : ((DataSource) known).getConnection((String) arguments[0], (String) arguments[1]);
    }
  }
}

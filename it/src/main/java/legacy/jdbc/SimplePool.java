package legacy.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A home-made pool of one connection, which it never tests and never replaces. Its superclass only
 * supplies the other methods of a data source.
 */
@SuppressWarnings("serial")
final class SimplePool extends PGSimpleDataSource implements AutoCloseable {
  private final String url;
  private final transient FutureTask<Connection> opening;

  SimplePool(String url) {
    this.url = url;
    opening = new FutureTask<>(() -> DriverManager.getConnection(url));
  }

  @Override
  public Connection getConnection() throws SQLException {
    Connection physical = physical();
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals("close") ? null : method.invoke(physical, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  @Override
  public String getUrl() {
    return url;
  }

  @Override
  public void close() throws SQLException {
    physical().close();
  }

  /** Connects on a thread of its own when it is first asked, as many pools do. */
  private Connection physical() throws SQLException {
    new Thread(opening).start();
    try {
      return opening.get();
    } catch (InterruptedException | ExecutionException e) {
      throw new SQLException(e);
    }
  }
}

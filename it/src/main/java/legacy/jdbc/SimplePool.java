package legacy.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A home-made pool of one connection, which it never tests and never replaces. Its superclass only
 * supplies the other methods of a data source.
 */
@SuppressWarnings("serial")
final class SimplePool extends PGSimpleDataSource implements AutoCloseable {
  private final Connection physical;

  SimplePool(String url) throws SQLException {
    physical = DriverManager.getConnection(url);
  }

  @Override
  public Connection getConnection() {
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
    return "";
  }

  @Override
  public String getURL() {
    return "";
  }

  @Override
  public void close() throws SQLException {
    physical.close();
  }
}

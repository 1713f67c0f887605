package legacy.jdbc;

import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

/** A pool for each URL, with its own defaults apart from its size. */
public final class Pools {
  /** The pools that an application may have. */
  public enum Kind {
    HIKARI,
    DBCP,
    TOMCAT,
    C3P0
  }

  private static final Map<String, DataSource> POOLS = new ConcurrentHashMap<>();

  private Pools() {}

  public static void open(String url, Kind kind, int size) throws Exception {
    POOLS.put(url, create(url, kind, size));
  }

  /** Has the pool run this query whenever it lends or takes back a connection, as far as it can. */
  public static void testWith(String url, String query) throws Exception {
    DataSource pool = of(url);
    if (pool instanceof HikariDataSource) {
      ((HikariDataSource) pool).setConnectionTestQuery(query);
    } else if (pool instanceof BasicDataSource) {
      ((BasicDataSource) pool).setValidationQuery(query);
      ((BasicDataSource) pool).setTestOnReturn(true);
    } else if (pool instanceof ComboPooledDataSource) {
      ComboPooledDataSource c3p0 = (ComboPooledDataSource) pool;
      c3p0.setPreferredTestQuery(query);
      // With its default tester, c3p0 does not use the query after an exception.
      c3p0.setConnectionTesterClassName("com.mchange.v2.c3p0.impl.DefaultConnectionTester");
      c3p0.setTestConnectionOnCheckout(true);
      c3p0.setTestConnectionOnCheckin(true);
    } else {
      org.apache.tomcat.jdbc.pool.DataSource tomcat = (org.apache.tomcat.jdbc.pool.DataSource) pool;
      tomcat.setValidationQuery(query);
      tomcat.setValidationInterval(0);
      tomcat.setTestOnBorrow(true);
      tomcat.setTestOnReturn(true);
    }
  }

  public static void close(String url) throws Exception {
    DataSource pool = POOLS.remove(url);
    if (pool instanceof AutoCloseable) {
      ((AutoCloseable) pool).close();
    } else if (pool instanceof org.apache.tomcat.jdbc.pool.DataSource) {
      ((org.apache.tomcat.jdbc.pool.DataSource) pool).close(true);
    }
  }

  static void register(String url, DataSource pool) {
    POOLS.put(url, pool);
  }

  static DataSource of(String url) {
    return Objects.requireNonNull(POOLS.get(url));
  }

  /** From the driver, where the URL has no pool. */
  static Connection connect(String url) throws SQLException {
    return POOLS.containsKey(url) ? of(url).getConnection() : DriverManager.getConnection(url);
  }

  private static DataSource create(String url, Kind kind, int size) throws Exception {
    switch (kind) {
      case HIKARI:
        HikariDataSource hikari = new HikariDataSource();
        hikari.setJdbcUrl(url);
        hikari.setMaximumPoolSize(size);
        return hikari;
      case DBCP:
        BasicDataSource dbcp = new BasicDataSource();
        dbcp.setUrl(url);
        dbcp.setMaxTotal(size);
        dbcp.setMaxIdle(size);
        return dbcp;
      case TOMCAT:
        org.apache.tomcat.jdbc.pool.DataSource tomcat =
            new org.apache.tomcat.jdbc.pool.DataSource();
        tomcat.setUrl(url);
        tomcat.setDriverClassName(DriverManager.getDriver(url).getClass().getName());
        tomcat.setInitialSize(size);
        tomcat.setMinIdle(size);
        tomcat.setMaxIdle(size);
        tomcat.setMaxActive(size);
        return tomcat;
      case C3P0:
        ComboPooledDataSource c3p0 = new ComboPooledDataSource();
        c3p0.setJdbcUrl(url);
        c3p0.setInitialPoolSize(size);
        c3p0.setMinPoolSize(size);
        c3p0.setMaxPoolSize(size);
        return c3p0;
    }
    throw new AssertionError(kind);
  }
}

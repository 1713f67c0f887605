package legacy.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** A HikariCP pool of two for each URL, and one connection that a test can keep out of it. */
public final class HikariPools {
  private static final Map<String, HikariDataSource> POOLS = new ConcurrentHashMap<>();
  private static final Map<String, Connection> KEPT = new ConcurrentHashMap<>();

  private HikariPools() {}

  /** The connections that the pool holds, idle or lent. The first call starts the pool. */
  public static int size(String url) {
    return pool(url).getHikariPoolMXBean().getTotalConnections();
  }

  public static void execute(String url, String sql) throws SQLException {
    try (Connection connection = pool(url).getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public static void executePrepared(String url, String sql) throws SQLException {
    try (Connection connection = pool(url).getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.execute();
    }
  }

  public static void executeQuery(String url, String sql) throws SQLException {
    try (Connection connection = pool(url).getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.executeQuery().close();
    }
  }

  public static String executeOrApologise(String url, String sql) {
    try {
      execute(url, sql);
      return "done";
    } catch (SQLException e) {
      return "sorry: " + e.getMessage();
    }
  }

  public static void keep(String url, boolean autoCommit) throws SQLException {
    Connection connection = pool(url).getConnection();
    connection.setAutoCommit(autoCommit);
    KEPT.put(url, connection);
  }

  public static void executeOnKept(String url, String sql) throws SQLException {
    try (Statement statement = kept(url).createStatement()) {
      statement.execute(sql);
    }
  }

  public static void commitKept(String url) throws SQLException {
    kept(url).commit();
  }

  public static void returnKept(String url) throws SQLException {
    kept(url).close();
  }

  private static Connection kept(String url) {
    return Objects.requireNonNull(KEPT.get(url));
  }

  private static HikariDataSource pool(String url) {
    return POOLS.computeIfAbsent(url, HikariPools::open);
  }

  private static HikariDataSource open(String url) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(2);
    return new HikariDataSource(config);
  }
}

package legacy.soak;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** A database behind a pool. Its tables have no key, so that a repeated write shows. */
final class Books {
  private final HikariDataSource pool;

  Books(String url) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(4);
    pool = new HikariDataSource(config);
  }

  int lentConnections() {
    return pool.getHikariPoolMXBean().getActiveConnections();
  }

  String echo(String id) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement query = connection.prepareStatement("select cast(? as varchar)")) {
      query.setString(1, id);
      try (ResultSet rows = query.executeQuery()) {
        rows.next();
        return rows.getString(1);
      }
    }
  }

  String enter(String id) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      insert(connection, "entries", id);
      return id;
    }
  }

  /** Two rows in one transaction. */
  String transfer(String id) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      try {
        insert(connection, "transfers", id);
        insert(connection, "transfers", id);
        connection.commit();
        return id;
      } catch (SQLException e) {
        connection.rollback();
        throw e;
      }
    }
  }

  private static void insert(Connection connection, String table, String id) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement("insert into " + table + " values (?)")) {
      insert.setString(1, id);
      insert.executeUpdate();
    }
  }
}

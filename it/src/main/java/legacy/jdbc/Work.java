package legacy.jdbc;

import java.io.StringReader;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Plain JDBC, on a connection from {@link Pools} or on one that a test keeps between calls. */
public final class Work {
  /** The ways to send a statement. */
  public enum Way {
    PLAIN,
    PREPARED,
    BATCH,
    /** Prepared, with a reader for its one parameter. */
    STREAM,
    CALLABLE
  }

  private static final Map<String, Connection> KEPT = new ConcurrentHashMap<>();

  private Work() {}

  /** Rules pick calls by the name of their thread, which {@code thread} sets. */
  public static String query(String thread, String url, String sql) throws SQLException {
    Thread.currentThread().setName(thread);
    try (Connection connection = Pools.connect(url)) {
      return firstValue(connection, sql);
    }
  }

  /** Borrows this many connections at once, and uses each. */
  public static void useAll(String url, int count) throws SQLException {
    List<Connection> all = new ArrayList<>();
    try {
      while (all.size() < count) {
        all.add(Pools.connect(url));
        firstValue(all.get(all.size() - 1), "select 1");
      }
    } finally {
      for (Connection connection : all) {
        connection.close();
      }
    }
  }

  public static void keep(String url, boolean autoCommit) throws SQLException {
    borrow(url);
    kept(url).setAutoCommit(autoCommit);
  }

  static void borrow(String url) throws SQLException {
    KEPT.put(url, Pools.connect(url));
  }

  public static String queryKept(String thread, String url, String sql) throws SQLException {
    Thread.currentThread().setName(thread);
    return firstValue(kept(url), sql);
  }

  /** For a {@code method} rule to name. */
  public static String report(String url, String sql) throws SQLException {
    return firstValue(kept(url), sql);
  }

  public static void send(String url, Way way, String sql) throws SQLException {
    if (way == Way.PLAIN || way == Way.BATCH) {
      try (Statement statement = kept(url).createStatement()) {
        if (way == Way.BATCH) {
          statement.addBatch(sql);
          statement.executeBatch();
        } else {
          statement.execute(sql);
        }
      }
    } else if (way == Way.CALLABLE) {
      try (CallableStatement statement = kept(url).prepareCall(sql)) {
        statement.execute();
      }
    } else {
      try (PreparedStatement statement = kept(url).prepareStatement(sql)) {
        if (way == Way.STREAM) {
          statement.setCharacterStream(1, new StringReader("note"));
        }
        statement.executeUpdate();
      }
    }
  }

  /** Reads the rows one by one from the server. */
  public static int countRows(String thread, String url, String sql) throws SQLException {
    Thread.currentThread().setName(thread);
    try (Statement statement = kept(url).createStatement()) {
      statement.setFetchSize(url.startsWith("jdbc:mysql:") ? Integer.MIN_VALUE : 1);
      ResultSet rows = statement.executeQuery(sql);
      int count = 0;
      while (rows.next()) {
        count++;
      }
      return count;
    }
  }

  /** Runs both in a transaction, and rolls back whatever happens. */
  public static void tryOut(String thread, String url, String first, String second)
      throws SQLException {
    Thread.currentThread().setName(thread);
    try {
      firstValue(kept(url), first);
      firstValue(kept(url), second);
    } finally {
      kept(url).rollback();
    }
  }

  /** The same, for a {@code method} rule to name. */
  public static void rehearse(String url, String first, String second) throws SQLException {
    tryOut("any", url, first, second);
  }

  public static void commit(String url) throws SQLException {
    kept(url).commit();
  }

  public static void rollback(String url) throws SQLException {
    kept(url).rollback();
  }

  public static void giveBack(String url) throws SQLException {
    Connection connection = KEPT.remove(url);
    if (connection != null) {
      connection.close();
    }
  }

  static Connection kept(String url) {
    return Objects.requireNonNull(KEPT.get(url));
  }

  private static String firstValue(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return String.valueOf(statement.getUpdateCount());
      }
      try (ResultSet rows = statement.getResultSet()) {
        return rows.next() ? String.valueOf(rows.getString(1)) : "";
      }
    }
  }
}

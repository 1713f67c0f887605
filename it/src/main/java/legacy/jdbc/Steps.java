package legacy.jdbc;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.postgresql.PGConnection;

/**
 * Takes a test's steps on one connection, and swallows their errors as an old catch block would. A
 * step is SQL, or one of the words in {@link #take}.
 */
public final class Steps {
  private static final Map<String, Savepoint> SAVEPOINTS = new ConcurrentHashMap<>();
  private static final AtomicInteger ATTEMPTS = new AtomicInteger();

  private Steps() {}

  /**
   * Gives each step's first value, "ok", or "!" and its SQLState. A step may begin with a thread's
   * name and a colon, as in "hurried: select 1", by which the rules pick it.
   */
  public static List<String> run(String url, List<String> steps) throws Exception {
    List<String> outcomes = new ArrayList<>();
    for (String step : steps) {
      boolean named = step.matches("(?s)\\w+: .*");
      Thread.currentThread().setName(named ? step.substring(0, step.indexOf(':')) : "any");
      try {
        outcomes.add(take(url, named ? step.substring(step.indexOf(':') + 2) : step));
      } catch (SQLException e) {
        outcomes.add("!" + e.getSQLState());
      }
    }
    return outcomes;
  }

  /** For a rule with a fallback to name. */
  public static String withFallback(String url, String steps) throws Exception {
    return takeAll(url, steps);
  }

  /** For a rule with a retry to name. */
  public static String withRetry(String url, String steps) throws Exception {
    ATTEMPTS.incrementAndGet();
    return takeAll(url, steps);
  }

  /** How often {@link #withRetry} has run since the last time that this was asked. */
  public static int attempts() {
    return ATTEMPTS.getAndSet(0);
  }

  /** For a rule with a timeout to name. */
  public static String withTimeout(String url, String steps) throws Exception {
    return takeAll(url, steps);
  }

  /** For a rule with a thread pool to name. */
  public static String threadName() {
    return Thread.currentThread().getName();
  }

  private static String takeAll(String url, String steps) throws Exception {
    String last = "";
    for (String step : steps.split(" \\| ", -1)) {
      last = take(url, step);
    }
    return last;
  }

  private static String take(String url, String step) throws Exception {
    String rest = step.substring(step.indexOf(' ') + 1);
    switch (step.split(" ", 2)[0]) {
      case "withFallback":
        return withFallback(url, rest);
      case "withRetry":
        return withRetry(url, rest);
      case "withTimeout":
        return withTimeout(url, rest);
      case "orRollBack":
        return orRollBack(url, rest);
      case "elsewhere":
        FutureTask<String> task = new FutureTask<>(() -> take(url, rest));
        new Thread(task).start();
        return task.get();
      case "connect":
        Sql.execute(url, rest);
        return "ok";
      case "migrate":
        return Migrating.run(url, rest);
      case "onPool":
        return String.valueOf(!threadName().equals(Thread.currentThread().getName()));
      case "giveBack":
        Work.giveBack(url);
        return "ok";
      case "fail":
        throw new SQLException("the application's own failure", "08FAI");
      case "borrow":
        Work.giveBack(url);
        Work.borrow(url);
        return "ok";
      default:
        return takeOn(Work.kept(url), url, step, rest);
    }
  }

  private static String orRollBack(String url, String step) throws Exception {
    try {
      return take(url, step);
    } catch (SQLException e) {
      Work.kept(url).rollback();
      throw e;
    }
  }

  private static String takeOn(Connection connection, String url, String step, String rest)
      throws Exception {
    switch (step.split(" ", 2)[0]) {
      case "manual()":
        connection.setAutoCommit(false);
        break;
      case "auto()":
        connection.setAutoCommit(true);
        break;
      case "commit()":
        connection.commit();
        break;
      case "rollback()":
        connection.rollback();
        break;
      case "savepoint()":
        SAVEPOINTS.put(url, connection.setSavepoint());
        break;
      case "backToSavepoint()":
        connection.rollback(SAVEPOINTS.get(url));
        break;
      case "schema()":
        connection.setSchema(rest);
        break;
      case "catalog()":
        connection.setCatalog(rest);
        break;
      case "copy()":
        connection.unwrap(PGConnection.class).getCopyAPI().copyIn(rest, new StringReader("1\t0\n"));
        break;
      case "largeObject()":
        connection.unwrap(PGConnection.class).getLargeObjectAPI().createLO();
        break;
      case "updateRow()":
        updateRow(connection, rest);
        break;
      case "upload()":
        upload(connection, rest);
        break;
      case "addBatch()":
        try (PreparedStatement statement = connection.prepareStatement(rest)) {
          statement.addBatch();
        }
        break;
      case "prepared()":
        try (PreparedStatement statement = connection.prepareStatement(rest)) {
          statement.execute();
        }
        break;
      case "describe()":
        try (PreparedStatement statement = connection.prepareStatement(rest)) {
          statement.getParameterMetaData();
        }
        break;
      case "whileStreaming()":
        return whileStreaming(connection, rest.split("; ", -1));
      case "batch()":
        try (Statement statement = connection.createStatement()) {
          for (String sql : rest.split("; ", -1)) {
            if (sql.equals("clearBatch()")) {
              statement.clearBatch();
            } else {
              statement.addBatch(sql);
            }
          }
          statement.executeBatch();
        }
        break;
      default:
        return query(connection, step);
    }
    return "ok";
  }

  /** Reads some rows of a query one by one, and then runs a statement with the query still open. */
  private static String whileStreaming(Connection connection, String[] rowsQueryAndStatement)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(1);
      ResultSet rows = statement.executeQuery(rowsQueryAndStatement[1]);
      for (int i = Integer.parseInt(rowsQueryAndStatement[0]); i > 0; i--) {
        rows.next();
      }
      return query(connection, rowsQueryAndStatement[2]);
    }
  }

  private static void updateRow(Connection connection, String query) throws SQLException {
    try (Statement statement =
            connection.createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE);
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      rows.updateInt("n", 1);
      rows.updateRow();
    }
  }

  /** Sends a parameter whose parts come one by one, for a second in all. */
  private static void upload(Connection connection, String sql) throws SQLException {
    int size = 8_000_000;
    InputStream slow =
        new ByteArrayInputStream(new byte[size]) {
          @Override
          public synchronized int read(byte[] into, int offset, int length) {
            LockSupport.parkNanos(125L * length);
            return super.read(into, offset, length);
          }
        };
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setBinaryStream(1, slow, size);
      statement.execute();
    }
  }

  private static String query(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return "ok";
      }
      ResultSet rows = statement.getResultSet();
      String value = rows.next() ? rows.getString(1) : null;
      return value == null || value.isEmpty() ? "ok" : value;
    }
  }
}

package legacy.safety;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;

/** Guarded methods that are called inside their caller's transaction. */
public final class Transacting {
  private static final String DATABASE = "jdbc:h2:mem:transacting;DB_CLOSE_DELAY=-1";

  private Transacting() {}

  /** Begins a transaction, calls the method in it, and rolls back. */
  public static String inTransaction(String method) throws SQLException {
    try (Connection connection = DriverManager.getConnection(DATABASE);
        Statement statement = connection.createStatement()) {
      statement.execute("create table if not exists lines(id int)");
      connection.setAutoCommit(false);
      statement.execute("insert into lines values (1)");
      try {
        switch (method) {
          case "addLine":
            return addLine(statement);
          case "countLines":
            return countLines(statement);
          case "later":
            return later("inside").join();
          default:
            return threadName();
        }
      } finally {
        connection.rollback();
      }
    }
  }

  static String addLine(Statement statement) throws SQLException {
    statement.execute("insert into lines values (2)");
    return "added";
  }

  static String countLines(Statement statement) throws SQLException {
    statement.execute("select count(*) from lines");
    return "counted";
  }

  public static String threadName() {
    return Thread.currentThread().getName();
  }

  public static String outsideTransaction() {
    return later("outside").join();
  }

  static CompletableFuture<String> later(String key) {
    Tally.add(key);
    throw new IllegalStateException("down");
  }
}

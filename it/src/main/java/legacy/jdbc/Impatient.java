package legacy.jdbc;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** A query that another thread of the application gives up. */
public final class Impatient {
  private static volatile @Nullable Statement running;

  private Impatient() {}

  public static boolean query(String url, String sql, boolean prepared) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement =
            prepared ? connection.prepareStatement(sql) : connection.createStatement()) {
      running = statement;
      return prepared ? ((PreparedStatement) statement).execute() : statement.execute(sql);
    }
  }

  /** Has a thread of its own run the query, and gives that up itself once it is interrupted. */
  public static boolean handOver(String url, String sql, String how) throws Throwable {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("select 1");
      FutureTask<Boolean> query = new FutureTask<>(() -> statement.execute(sql));
      new Thread(query).start();
      try {
        return query.get();
      } catch (InterruptedException outOfPatience) {
        running = statement;
        Impatient.class.getMethod(how).invoke(null);
        return query.get();
      }
    } catch (ExecutionException failed) {
      throw Objects.requireNonNull(failed.getCause());
    }
  }

  public static void cancel() throws SQLException {
    Objects.requireNonNull(running).cancel();
  }

  public static void close() throws SQLException {
    Objects.requireNonNull(running).close();
  }
}

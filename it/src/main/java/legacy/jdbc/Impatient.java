package legacy.jdbc;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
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

  public static void cancel() throws SQLException {
    Objects.requireNonNull(running).cancel();
  }

  public static void close() throws SQLException {
    Objects.requireNonNull(running).close();
  }
}

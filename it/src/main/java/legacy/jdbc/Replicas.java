package legacy.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Reads as an application does whose driver sends read-only work to a replica. */
public final class Replicas {
  private Replicas() {}

  public static void execute(String url, boolean readOnly, String sql) throws SQLException {
    try (Connection connection = Pools.connect(url)) {
      connection.setReadOnly(readOnly);
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      }
    }
  }
}

package legacy.safety;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URL;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Methods that hang, and have work to do once they have been stopped. */
public final class CleanUps {
  private static final String DATABASE = "jdbc:h2:mem:cleanups;DB_CLOSE_DELAY=-1";

  private CleanUps() {}

  /** Loads the clients, so that a test's second is not spent on that. */
  public static int prepare(String url) throws SQLException {
    sql("create table if not exists released(name varchar)");
    return get(url);
  }

  /** Hangs on the address, or in a sleep if it is empty. */
  public static void hangThenRelease(String hanging, String release, String name)
      throws InterruptedException, SQLException {
    try {
      if (hanging.isEmpty()) {
        Thread.sleep(Long.MAX_VALUE);
      }
      get(hanging);
    } finally {
      Thread.sleep(30);
      sql("insert into released values ('" + name + "')");
      get(release);
    }
  }

  public static void hangOnEach(String hanging, int times) {
    for (int i = 0; i < times; i++) {
      try {
        get(hanging);
      } catch (UncheckedIOException swallowed) {
        Tally.add("swallowed");
      }
    }
  }

  public static boolean isReleased(String name) throws SQLException {
    try (Connection connection = DriverManager.getConnection(DATABASE);
        Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery("select 1 from released where name = '" + name + "'")) {
      return rows.next();
    }
  }

  private static void sql(String text) throws SQLException {
    try (Connection connection = DriverManager.getConnection(DATABASE);
        Statement statement = connection.createStatement()) {
      statement.execute(text);
    }
  }

  public static int get(String url) {
    try {
      HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection();
      try (InputStream body = connection.getInputStream()) {
        return connection.getResponseCode();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

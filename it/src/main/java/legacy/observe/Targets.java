package legacy.observe;

import java.sql.DriverManager;
import java.sql.SQLException;

/** Databases in memory: each is a target, and none needs a socket. */
public final class Targets {
  private Targets() {}

  public static void connect(String url) throws SQLException {
    DriverManager.getConnection(url).close();
  }

  public static void connectToMany(int count) throws SQLException {
    for (int i = 0; i < count; i++) {
      connect("jdbc:h2:mem:tenant" + i);
    }
  }
}

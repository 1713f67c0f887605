package legacy.ops;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A method for each mode and fault, and a stored procedure that does the same. */
public final class Modes {
  private static final Map<String, Integer> RUNS = new ConcurrentHashMap<>();

  private Modes() {}

  public static int runs(String name) {
    return RUNS.getOrDefault(name, 0);
  }

  public static void visit(String name, int millis, boolean fails)
      throws InterruptedException, SQLException {
    RUNS.merge(name, 1, Integer::sum);
    Thread.sleep(millis);
    if (fails) {
      throw new SQLException("the link is down", "08006");
    }
  }

  private static void run(String name, int millis, boolean fails) throws IOException {
    try {
      visit(name, millis, fails);
    } catch (InterruptedException | SQLException e) {
      throw new IOException(e);
    }
  }

  public static void limited() throws IOException {
    run("limited", 0, false);
  }

  public static void failing() throws IOException {
    run("failing", 0, true);
  }

  public static void retried() throws IOException {
    run("retried", 0, true);
  }

  public static void slow() throws IOException {
    run("slow", 500, false);
  }

  public static void quiet() throws IOException {
    run("quiet", 0, false);
  }

  public static void layered() throws IOException {
    run("layered", 0, false);
  }

  public static void forced() throws IOException {
    run("forced", 0, false);
  }

  public static void off() throws IOException {
    run("off", 0, false);
  }

  public static void drill() throws IOException {
    run("drill", 0, false);
  }

  public static void delayed() throws IOException {
    run("delayed", 0, false);
  }

  public static void hung() throws IOException {
    run("hung", 0, false);
  }

  public static void never() throws IOException {
    run("never", 0, false);
  }
}

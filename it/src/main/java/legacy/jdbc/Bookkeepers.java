package legacy.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Threads that write to a ledger until told to stop. An odd entry is one row in auto-commit; an
 * even one is two rows, which add up to nothing, in a transaction.
 */
public final class Bookkeepers {
  private static final Map<String, Bookkeepers> ALL = new ConcurrentHashMap<>();

  private final String url;
  private final AtomicInteger entries = new AtomicInteger();
  private final Queue<Integer> booked = new ConcurrentLinkedQueue<>();
  private final Queue<Integer> rejected = new ConcurrentLinkedQueue<>();
  private final AtomicInteger rejectedHalfWay = new AtomicInteger();
  private volatile boolean stopping;

  private Bookkeepers(String url) {
    this.url = url;
  }

  /** One thread's work. */
  public static void work(String url) throws InterruptedException {
    Bookkeepers team = ALL.computeIfAbsent(url, Bookkeepers::new);
    while (!team.stopping) {
      int entry = team.entries.incrementAndGet();
      try {
        team.book(entry);
      } catch (SQLException e) {
        if (isRejection(e)) {
          team.rejected.add(entry);
        }
      }
      Thread.sleep(25);
    }
  }

  public static void stop(String url) {
    of(url).stopping = true;
  }

  /** The entries that were reported as written. */
  public static List<Integer> booked(String url) {
    return new ArrayList<>(ALL.computeIfAbsent(url, Bookkeepers::new).booked);
  }

  public static List<Integer> rejected(String url) {
    return new ArrayList<>(of(url).rejected);
  }

  public static int rejectedHalfWay(String url) {
    return of(url).rejectedHalfWay.get();
  }

  private void book(int entry) throws SQLException {
    try (Connection connection = Pools.connect(url)) {
      connection.setAutoCommit(entry % 2 == 1);
      if (entry % 2 == 1) {
        insert(connection, entry, 0);
      } else {
        transfer(connection, entry);
      }
      booked.add(entry);
    }
  }

  private void transfer(Connection connection, int entry) throws SQLException {
    boolean begun = false;
    try {
      insert(connection, entry, 1);
      begun = true;
      insert(connection, entry, -1);
      connection.commit();
    } catch (SQLException e) {
      rejectedHalfWay.addAndGet(begun && isRejection(e) ? 1 : 0);
      connection.rollback();
      throw e;
    }
  }

  private static void insert(Connection connection, int entry, int amount) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement("insert into ledger values (?, ?)")) {
      insert.setInt(1, entry);
      insert.setInt(2, amount);
      insert.executeUpdate();
    }
  }

  private static boolean isRejection(SQLException e) {
    return String.valueOf(e.getMessage()).contains("rejected the call");
  }

  private static Bookkeepers of(String url) {
    return Objects.requireNonNull(ALL.get(url));
  }
}

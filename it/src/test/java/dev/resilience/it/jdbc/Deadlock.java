package dev.resilience.it.jdbc;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Running;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

/** Makes the application's update of all accounts the victim of a real deadlock, once. */
final class Deadlock {
  static final String UPDATE = "update account set n = n + 1";

  private Deadlock() {}

  static void createAccounts(Db db) {
    db.direct("create table account (id int primary key, n int, note text)");
    db.direct("insert into account (id, n) values (1, 0), (2, 0), (3, 0)");
  }

  /**
   * The victim locks row 1 and waits for row 2. Its rival, which holds row 3, waits for row 1. Then
   * row 2 is let go, so it is the victim that closes the cycle.
   */
  static Outcome against(Db db, Supplier<Running> victim) throws Exception {
    try (Connection gate = db.connect();
        Connection rival = db.connect()) {
      gate.setAutoCommit(false);
      rival.setAutoCommit(false);
      run(gate, "select * from account where id = 2 for update");
      run(rival, "select * from account where id = 3 for update");
      // PostgreSQL gives up the one that looks first, and MariaDB the one that has written less.
      run(
          rival,
          db.driver == Driver.POSTGRESQL
              ? "set deadlock_timeout = '1h'"
              : "insert into ledger select seq, 0 from seq_1_to_100");
      Running call = victim.get();
      awaitWaiting(db, 1);
      FutureTask<Boolean> rivalsTurn =
          new FutureTask<>(() -> run(rival, "select * from account where id = 1 for update"));
      new Thread(rivalsTurn).start();
      awaitWaiting(db, 2);
      gate.rollback();
      rivalsTurn.get();
      rival.rollback();
      return call.await();
    }
  }

  static void awaitWaiting(Db db, int count) {
    String waiting =
        db.driver == Driver.POSTGRESQL
            ? "select count(*) from pg_locks where not granted"
            : "select variable_value from information_schema.global_status"
                + " where variable_name = 'INNODB_ROW_LOCK_CURRENT_WAITS'";
    Eventually.until(
        count + " wait for a lock", () -> db.direct(waiting).equals(List.of("" + count)));
  }

  static boolean run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.execute(sql);
    }
  }
}

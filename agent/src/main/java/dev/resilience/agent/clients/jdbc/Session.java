package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one connection object: its database, and whether a transaction is under way.
 * Each layer of wrappers has its own. A connection is used by one thread at a time.
 */
final class Session {
  private static final WeakIdentityMap<Connection, Session> ALL = new WeakIdentityMap<>();

  private volatile @Nullable Database database;

  /** Whether a statement has run since the last commit or rollback, outside auto-commit. */
  private volatile boolean working;

  /** How many transactions have been begun in SQL, which a driver's auto-commit flag misses. */
  private volatile int begun;

  private volatile boolean manualInSql;

  /** The guard of the last statement, whose idle timeout covers its rows and its commit. */
  private volatile WeakReference<@Nullable Guard> guard = new WeakReference<>(null);

  static Session of(Connection connection) {
    Session known = ALL.get(connection);
    return known != null ? known : ALL.putIfAbsent(connection, new Session());
  }

  static @Nullable Session ifKnown(Connection connection) {
    return ALL.get(connection);
  }

  Database database(Connection connection) {
    Database known = database;
    if (known == null || !known.hasUrl()) {
      known = Database.of(connection);
      database = known;
    }
    return known;
  }

  void leadsTo(Database known) {
    database = known;
  }

  @Nullable Guard guard() {
    return guard.get();
  }

  void passed(@Nullable Guard latest) {
    if (guard.get() != latest) {
      guard = new WeakReference<>(latest);
    }
  }

  boolean commitsEach(boolean autoCommit) {
    return autoCommit && begun == 0 && !manualInSql;
  }

  boolean isUnderWay(boolean autoCommit) {
    return begun > 0 || (working && !commitsEach(autoCommit));
  }

  /** Before it runs, since a statement that fails may have done a part. */
  void starting(boolean autoCommit) {
    working = !commitsEach(autoCommit);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  void succeeded(Sql sql) {
    Database known = database;
    if (sql == Sql.BEGIN) {
      begun = known != null && known.nestsTransactions() ? begun + 1 : 1;
    } else if (sql == Sql.MANUAL_COMMIT) {
      manualInSql = true;
    } else if (sql == Sql.COMMIT && begun > 1) {
      begun--;
    } else if (sql.endsTransaction()) {
      manualInSql &= sql != Sql.AUTO_COMMIT;
      ended();
    }
  }

  void ended() {
    working = false;
    begun = 0;
  }
}

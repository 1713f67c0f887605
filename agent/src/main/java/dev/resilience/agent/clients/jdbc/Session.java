package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.ActiveRules;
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

  /** The innermost connection that a statement has reached; null if that was this one, or none. */
  private volatile @Nullable WeakReference<Connection> innermost;

  /** Made once, for all the short-lived wrappers that a pool puts around it. */
  private volatile @Nullable WeakReference<Connection> self;

  /** Whether a statement has run since the last commit or rollback, outside auto-commit. */
  private volatile boolean working;

  /** How many transactions have been begun in SQL, which a driver's auto-commit flag misses. */
  private volatile int begun;

  private volatile boolean manualInSql;

  /** When it was opened or last ran a statement. Only the thread that has the connection asks. */
  private long usedAt = Long.MIN_VALUE;

  /** The guard of the last statement, whose idle timeout covers its rows and its commit. */
  private volatile @Nullable Guard guard;

  static Session of(Connection connection) {
    Session known = ALL.get(connection);
    return known != null ? known : ALL.putIfAbsent(connection, new Session());
  }

  static @Nullable Session ifKnown(Connection connection) {
    return ALL.get(connection);
  }

  Database database(Connection of) {
    Database known = database;
    if (known == null || !known.hasUrl()) {
      known = Database.of(of);
      database = known;
    }
    return known;
  }

  void leadsTo(Database known) {
    database = known;
  }

  void wraps(Session inner, Connection connection) {
    if (inner.self == null) {
      inner.self = new WeakReference<>(connection);
    }
    innermost = inner.self;
  }

  /** The driver's own connection, as far as it is known. */
  @Nullable Connection physical(Connection own) {
    WeakReference<Connection> inner = innermost;
    return inner == null ? own : inner.get();
  }

  /** The enforcing guard of its last statement, or else the one that a statement would meet. */
  @Nullable Guard guard(ActiveRules rules) {
    Guard last = guard;
    Database known = database;
    return last != null || known == null ? last : known.route(rules, StatementAdapter.ANY).guard;
  }

  void passed(@Nullable Guard latest) {
    if (guard != latest) {
      guard = latest;
    }
  }

  /** Returns when it was used before. */
  long use(long now) {
    long before = usedAt;
    usedAt = now;
    return before;
  }

  boolean commitsEach(boolean autoCommit) {
    return autoCommit && begun == 0 && !manualInSql;
  }

  boolean hasBegunInSql() {
    return begun > 0;
  }

  boolean isUnderWay(boolean autoCommit) {
    return begun > 0 || (working && !commitsEach(autoCommit));
  }

  /** Before it runs, since a statement that fails may have done a part. */
  void starting(boolean autoCommit) {
    boolean works = !commitsEach(autoCommit);
    if (working != works) {
      working = works;
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  void succeeded(Sql sql) {
    Database known = database;
    if (sql == Sql.BEGIN) {
      begun = known != null && known.isSqlServer() ? begun + 1 : 1; // There, they nest.
    } else if (sql == Sql.MANUAL_COMMIT) {
      manualInSql = true;
    } else if (sql == Sql.SCRIPT_THAT_ENDS) {
      begun = 0; // Its commit may be under a condition, so work in manual commit goes on.
    } else if (sql == Sql.COMMIT && begun > 1) {
      begun--;
    } else if (sql.endsTransaction()) {
      manualInSql &= sql != Sql.AUTO_COMMIT;
      ended();
    }
  }

  /**
   * In auto-commit: the server says whether a transaction is open, or a script may have left one.
   */
  void inTransaction(boolean open) {
    if (!open) {
      ended();
    } else if (begun == 0) {
      begun = 1;
    }
  }

  void ended() {
    working = false;
    begun = 0;
  }
}

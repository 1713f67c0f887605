package dev.resilience.agent.clients.jdbc.session;

import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.sql.Dialect;
import dev.resilience.agent.protocols.sql.SessionLocks;
import dev.resilience.agent.protocols.sql.SqlStates;
import dev.resilience.agent.protocols.sql.SqlTransaction;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Stopping;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.Rule;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one physical connection, whichever handles lead to it. A connection is used by
 * one thread at a time.
 */
public final class Session {
  private static final ApiNames ANY_STATEMENT =
      new ApiNames(Collections.singletonList("java.sql.Statement"), "execute");

  private static final WeakIdentityMap<Object, Session> ALL = new WeakIdentityMap<>();

  /** The sessions of PostgreSQL's driver, by the object that reads their server's answers. */
  private static final WeakIdentityMap<Object, Session> BY_EXECUTOR = new WeakIdentityMap<>();

  /** Whether a class has had a physical connection. That spares hashing each new handle. */
  private static final ClassValue<AtomicBoolean> IS_PHYSICAL =
      new ClassValue<AtomicBoolean>() {
        @Override
        protected AtomicBoolean computeValue(Class<?> type) {
          return new AtomicBoolean();
        }
      };

  /**
   * The session that a thread found last, by the thread's id. A statement looks for its session
   * several times, and this takes far less memory traffic than the two tables above. Threads that
   * share a slot only miss more often.
   */
  private static final AtomicReferenceArray<@Nullable WeakReference<Session>> LAST_FOUND =
      new AtomicReferenceArray<>(4096);

  private static volatile boolean anyHadToStayOpen;

  public final Dialect dialect;
  public final SessionLocks locks = new SessionLocks();
  public final LockConflicts conflicts = new LockConflicts();
  public final Replacement replacement = new Replacement(this);
  private final WeakReference<Connection> connection;

  /** A session may lead to its substitute, and so must not be kept longer than its connection. */
  private final WeakReference<Session> self = new WeakReference<>(this);

  /** Whether its pool, or its driver with several hosts, is sure to drop it once it is closed. */
  private volatile boolean isDroppedOnceClosed;

  /** Whether it has made a temporary table, so that dropping a table may be clean-up. */
  public volatile boolean hasTemporaryTable;

  /** Whether the driver is inside {@code getCatalog} or {@code getSchema}. */
  public volatile boolean looksUpCatalog;

  /** Whether it is a substitute that has written nothing, and so knows no last key. */
  public volatile boolean lacksEarlierResults;

  /** Changes only when this connection takes over from one that a stop has closed. */
  private volatile SqlTransaction transaction;

  private volatile @Nullable Database database;

  /** When it was opened or last ran a statement. Only the thread that has it uses this. */
  private long usedAt = Long.MIN_VALUE;

  /** The guard of the last statement, whose idle timeout covers its rows and its commit. */
  private volatile @Nullable GuardView guard;

  /** The rule that the guard had at that time. A reload gives it another, or retires it. */
  private volatile @Nullable Rule guardsRule;

  private Session(Connection physical) {
    connection = new WeakReference<>(physical);
    dialect = Dialect.ofDriver(physical.getClass().getName());
    transaction = new SqlTransaction(dialect);
  }

  /** The session that a handle leads to just now. Null for a handle that is closed. */
  public static @Nullable Session behind(Connection handle) {
    Session own = ifPhysical(handle);
    if (own != null && own.dialect != Dialect.OTHER && !own.replacement.hasSubstitute()) {
      return own;
    }
    Connection physical = PhysicalConnections.behind(handle);
    if (physical == null) {
      return null;
    }
    Session known = ifPhysical(physical);
    if (known != null) {
      return known;
    }
    IS_PHYSICAL.get(physical.getClass()).set(true);
    Session made = ALL.putIfAbsent(physical, new Session(physical));
    Object executor =
        made.dialect == Dialect.POSTGRESQL ? Fields.get(physical, "getQueryExecutor") : null;
    return executor == null ? made : BY_EXECUTOR.putIfAbsent(executor, made);
  }

  /** The session behind the result of a woven method, if that is a connection. */
  public static @Nullable Session behindResult(@Nullable Object result) {
    return result instanceof Connection ? behind((Connection) result) : null;
  }

  public static @Nullable Session ofQueryExecutor(Object executor) {
    return BY_EXECUTOR.get(executor);
  }

  /** Null for a wrapper, and for a connection that the agent has not met. */
  public static @Nullable Session ifPhysical(@Nullable Object connection) {
    if (connection == null) {
      return null;
    }
    // Neighbouring ids are 33 slots apart, so that their threads write to different cache lines.
    int slot = (int) (Thread.currentThread().getId() * 33) & (LAST_FOUND.length() - 1);
    WeakReference<Session> last = LAST_FOUND.get(slot);
    Session known = last == null ? null : last.get();
    if (known != null && known.physical() == connection) {
      return known;
    }
    known = IS_PHYSICAL.get(connection.getClass()).get() ? ALL.get(connection) : null;
    if (known != null) {
      LAST_FOUND.lazySet(slot, known.self);
    }
    return known;
  }

  /** The driver's own connection, unless that has been collected. */
  public @Nullable Connection physical() {
    return connection.get();
  }

  public boolean isClosed() {
    Connection physical = physical();
    return physical == null || replacement.isDue() || PhysicalConnections.isClosed(physical);
  }

  /**
   * Whether a stop may close it. The server would free its locks while their holder works on, and a
   * connection that is neither dropped nor replaced would fail for good.
   */
  public boolean mayBeClosedByStop() {
    return !locks.mayBeHeld() && (isDroppedOnceClosed || replacement.isPossible());
  }

  /** Whether a cancel could leave this write half applied. The answer takes a new connection. */
  public boolean cannotUndo(String write, boolean isWhole) {
    Replacement.Origin origin = replacement.origin();
    return dialect == Dialect.MYSQL
        && origin != null
        && TablesWithoutTransactions.mayBeReachedBy(write, isWhole, physical(), origin);
  }

  public boolean isMariaDbDriver() {
    Connection physical = dialect == Dialect.MYSQL ? physical() : null;
    return physical != null && physical.getClass().getName().contains("org.mariadb.");
  }

  /** Whether a cancel ends only one statement of a batch, and the driver still runs the others. */
  public boolean goesOnWithCancelledBatch() {
    return dialect == Dialect.H2 || isMariaDbDriver();
  }

  /** Is called after each statement, which may have left a lock or some state. */
  public void noteIfItHasToStayOpen() {
    if (!anyHadToStayOpen && !mayBeClosedByStop()) {
      anyHadToStayOpen = true;
    }
  }

  /**
   * Until one connection has had to stay open, a close or a commit need not look for its session.
   */
  public static boolean anyHadToStayOpen() {
    return anyHadToStayOpen;
  }

  public boolean isDroppedOnceClosed() {
    return isDroppedOnceClosed;
  }

  public void willBeDroppedOnceClosed() {
    if (!isDroppedOnceClosed) {
      isDroppedOnceClosed = true;
    }
  }

  public SqlTransaction transaction() {
    return transaction;
  }

  /** Takes over from a closed connection, whose aborted transaction must still be rolled back. */
  void succeed(Session closed) {
    transaction.ended();
    transaction = closed.transaction;
    database = closed.database;
    lacksEarlierResults = true;
    if (closed.replacement.isPooled()) {
      replacement.lent();
    }
  }

  public Database database(Connection handle) {
    Database known = database;
    if (known == null || !known.hasUrl()) {
      known = Database.of(handle, physical());
      database = known;
    }
    return known;
  }

  public void leadsTo(Database known) {
    if (database != known) {
      database = known.around(database);
    }
  }

  /**
   * The enforcing guard of its last statement. If the rules have changed since, or there was none,
   * it is the guard that a statement would meet now.
   */
  public @Nullable GuardView guard(ActiveRules rules) {
    GuardView last = guard;
    if (last != null && !last.isRetired() && last.rule() == guardsRule) {
      return last;
    }
    Database known = database;
    return known == null ? null : known.route(rules, ANY_STATEMENT).guard;
  }

  public void passed(@Nullable GuardView latest) {
    Rule rule = latest == null ? null : latest.rule();
    if (guard != latest || guardsRule != rule) {
      guard = latest;
      guardsRule = rule;
    }
  }

  /** Returns when it was used before. */
  public long use(long now) {
    long before = usedAt;
    usedAt = now;
    return before;
  }

  /** Is called after a commit or a rollback has succeeded, however it was sent. */
  public void transactionEnded(boolean committed) {
    replacement.settings.transactionEnded(committed);
    Connection physical = physical();
    if (physical != null) {
      conflicts.transactionEnded(physical, committed);
    }
  }

  /** Notes what a failed or stopped call has done to the connection and to its transaction. */
  public void failed(Throwable thrown, boolean stopped, boolean mayWrite) {
    if (transaction.isOpen() && !leavesTransactionWhole(thrown, mayWrite)) {
      transaction.decided();
      if (stopped) {
        transaction.abort();
      }
    }
    if (stopped) {
      replacement.afterStop();
    }
  }

  /**
   * Notes the failure of a call that has no cancel, which only a socket's closing can have stopped.
   */
  public void failedWithoutCancel(Throwable thrown, boolean mayWrite) {
    // H2 reports only that its connection is broken, and drops the socket's exception.
    boolean stopped =
        SqlStates.isSocketClosedByStop(thrown)
            || (Stopping.get().wasLastSocketStopped() && isClosed());
    failed(thrown, stopped, mayWrite);
  }

  /** Whether the server is known to have undone no more than the one statement. */
  private boolean leavesTransactionWhole(Throwable thrown, boolean mayWrite) {
    if (isClosed() || SqlStates.mayHaveEndedTransaction(thrown)) {
      return false;
    }
    return dialect == Dialect.POSTGRESQL
        ? ServerStatus.isInSoundTransaction(this)
        : dialect.undoesOnlyTheStatement(mayWrite);
  }

  /** Is called after work that did not fail, although a stop may have closed the connection. */
  public void noteIfClosedByStop() {
    if (isClosed()) {
      transaction.abort();
      replacement.afterStop();
    }
  }

  /** Is called before work other than a statement is sent, such as a savepoint or a changed row. */
  public void startWork(boolean writes) {
    boolean autoCommit = isInAutoCommit();
    transaction.asked(autoCommit, writes);
    transaction.starting(autoCommit);
  }

  /** Is called when a write is put aside, to be sent later. */
  public void queuedWrite() {
    transaction.asked(isInAutoCommit(), true);
  }

  private boolean isInAutoCommit() {
    Connection physical = physical();
    try {
      return physical == null || physical.getAutoCommit();
    } catch (SQLException closed) {
      return true; // The work is about to say so itself.
    }
  }

  /** Is called when the application or its pool has closed the physical connection. */
  public void closed() {
    transaction.ended();
    locks.releaseAll();
    replacement.giveUp();
  }
}

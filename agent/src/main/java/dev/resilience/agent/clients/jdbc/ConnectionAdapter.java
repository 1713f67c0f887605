package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.Afterwards;
import dev.resilience.agent.clients.jdbc.connection.SeenSoFar;
import dev.resilience.agent.clients.jdbc.connection.Session;
import dev.resilience.agent.clients.jdbc.connection.SqlTransaction;
import dev.resilience.agent.protocols.sql.SqlStates;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.agent.spi.Stoppable.WhenLate;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Lets nothing reject the end of a transaction, at the outermost layer of a connection, and follows
 * that end on the physical one.
 */
final class ConnectionAdapter implements Adapter {
  /** The methods of {@link Connection} that this adapter is for. */
  enum Action {
    COMMIT,
    ROLLBACK,
    ROLLBACK_TO_SAVEPOINT,
    RELEASE_SAVEPOINT,
    SET_AUTO_COMMIT,
    CLOSE,
    /** Closes from any thread, so nothing before it may wait for the connection. */
    ABORT,
    TEST
  }

  private final RulebookView rulebook;
  private final Action action;
  private final boolean closes;

  ConnectionAdapter(Site site, Action action) {
    this.rulebook = site.rulebook;
    this.action = action;
    closes = action == Action.CLOSE || action == Action.ABORT;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    if (!(receiver instanceof Connection) || arguments == null || stack.isInOwnCall()) {
      return null;
    }
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    Connection connection = (Connection) receiver;
    Session session = Session.ifPhysical(connection);
    // A driver that closes a broken connection has not ended the application's transaction.
    if (session == null || (closes && outer != null && outer.runsOn(session))) {
      return outer == null ? frame(connection) : null;
    }
    boolean turnsOn = action == Action.SET_AUTO_COMMIT && Boolean.TRUE.equals(arguments[0]);
    SqlTransaction transaction = session.transaction();
    // Where auto-commit is on already, turning it on ends nothing that SQL began.
    boolean commits = action == Action.COMMIT || (turnsOn && !transaction.isBegunOnlyInSql());
    if (commits && transaction.isAborted()) {
      return AbortedTransactions.failingCommit(session, () -> rollBack(connection, session));
    }
    if (commits || action == Action.ROLLBACK || action == Action.ROLLBACK_TO_SAVEPOINT) {
      transaction.decided();
    }
    return new Afterwards(
        outer == null ? frame(connection) : null,
        (result, thrown) -> {
          if (thrown == null || closes) {
            done(session, commits, turnsOn);
          } else {
            failed(session, commits, thrown);
          }
        });
  }

  private ResilienceCall frame(Connection handle) {
    ActiveRules rules = rulebook.current();
    boolean matters =
        action != Action.ABORT && (Jdbc.hasIdleTimeout(rules) || SeenSoFar.sessionLock());
    Session session = matters ? Session.behind(handle) : Session.ifPhysical(handle);
    if (action == Action.TEST) { // It has a time limit of its own.
      return Calls.get().marked(rulebook.environment, new Unguarded(WhenLate.RUN, session, null));
    }
    Unguarded work = Unguarded.cleanUp(session);
    ResilienceCall token =
        Calls.get().afterwards(matters && session != null ? session.guard(rules) : null, work);
    return token != null ? token : Calls.get().marked(rulebook.environment, work);
  }

  private void rollBack(Connection connection, Session session) throws SQLException {
    try {
      connection.rollback();
    } finally {
      session.transaction().ended();
    }
    if (action == Action.SET_AUTO_COMMIT) {
      connection.setAutoCommit(true);
    }
  }

  private void done(Session session, boolean commits, boolean turnsOn) {
    if (closes) {
      session.closed();
    } else if (action == Action.ROLLBACK_TO_SAVEPOINT) {
      session.transaction().rolledBackToSavepoint();
      session.replacement.settings.transactionEnded(false);
    } else if (commits || action == Action.ROLLBACK) {
      session.transaction().ended();
      session.transactionEnded(commits);
    }
    if (action == Action.SET_AUTO_COMMIT) {
      session.replacement.settings.setAutoCommit(turnsOn);
    }
  }

  private void failed(Session session, boolean commits, Throwable thrown) {
    // The caller is told of a failed commit, and a server rolls back for a connection that is gone.
    if ((commits || action == Action.ROLLBACK)
        && (session.isClosed() || SqlStates.mayHaveEndedTransaction(thrown))) {
      session.transaction().ended();
      session.replacement.settings.transactionEnded(false);
    }
    if (action != Action.TEST) {
      FailedWork.noteOther(session, thrown, false);
    }
  }
}

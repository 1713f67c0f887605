package dev.resilience.agent.clients.jdbc.connection;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.jdbc.session.Database;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.statement.AbortedTransactions;
import dev.resilience.agent.clients.jdbc.statement.Execution;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.clients.jdbc.work.Unguarded;
import dev.resilience.agent.protocols.sql.SqlStates;
import dev.resilience.agent.protocols.sql.SqlTransaction;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.agent.spi.Stoppable.WhenLate;
import dev.resilience.agent.weave.Site;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Lets nothing reject the end of a transaction, at the outermost layer of a connection, and follows
 * that end on the physical one.
 */
public final class ConnectionAdapter implements InstanceAdapter {

  private final RulebookView rulebook;
  private final boolean isCommit;
  private final boolean rollsBack;
  private final boolean toSavepoint;
  private final boolean setsAutoCommit;
  private final boolean closes;
  private final boolean tests;

  /** An abort comes from any thread, so nothing before it may wait for the connection. */
  private final boolean aborts;

  public ConnectionAdapter(Site site) {
    rulebook = site.rulebook;
    isCommit = site.name().equals("commit");
    rollsBack = site.method.signature().equals("rollback()");
    toSavepoint = site.name().equals("rollback") && !rollsBack;
    setsAutoCommit = site.name().equals("setAutoCommit");
    aborts = site.name().equals("abort");
    closes = aborts || site.name().equals("close");
    tests = site.name().equals("isValid");
  }

  @Override
  public @Nullable ResilienceCall on(Object receiver, @Nullable Object[] arguments) {
    CallStack stack = CallStack.current();
    if (!(receiver instanceof Connection) || stack.isInOwnCall()) {
      return null;
    }
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    Connection connection = (Connection) receiver;
    Session session = Session.ifPhysical(connection);
    boolean turnsOn = setsAutoCommit && Boolean.TRUE.equals(arguments[0]);
    boolean ends = isCommit || turnsOn || rollsBack || closes;
    if (ends
        && !(outer instanceof Execution)
        && AbortedTransactions.endOnHandle(connection)
        && (isCommit || turnsOn)) {
      return AbortedTransactions.failingCommit(null, () -> rollBack(connection, null));
    }
    // A driver that closes a broken connection has not ended the application's transaction.
    if (session == null || (closes && outer != null && outer.runsOn(session))) {
      return outer == null ? frame(connection) : null;
    }
    SqlTransaction transaction = session.transaction();
    // Where auto-commit is on already, turning it on ends nothing that SQL began.
    boolean commits = isCommit || (turnsOn && !transaction.isBegunOnlyInSql());
    if (commits && transaction.isAborted()) {
      return AbortedTransactions.failingCommit(session, () -> rollBack(connection, session));
    }
    if (commits || rollsBack || toSavepoint) {
      transaction.decided();
    }
    return new OnExit(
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
    boolean mayHaveToStayOpen =
        Session.anyHadToStayOpen() && CallStack.current().deadline() != Environment.NEVER;
    boolean matters = !aborts && (mayHaveToStayOpen || Database.anyHasIdleTimeout(rules));
    Session session = matters ? Session.behind(handle) : Session.ifPhysical(handle);
    if (tests) { // It has a time limit of its own.
      return Calls.get().marked(rulebook.environment, new Unguarded(WhenLate.RUN, session, null));
    }
    boolean closesPhysical = closes && session != null && session.physical() == handle;
    Unguarded work = new Unguarded(WhenLate.GRACE, closesPhysical ? null : session, null);
    ResilienceCall token =
        Calls.get().afterwards(matters && session != null ? session.guard(rules) : null, work);
    return token != null ? token : Calls.get().marked(rulebook.environment, work);
  }

  private void rollBack(Connection connection, @Nullable Session session) throws SQLException {
    try {
      connection.rollback();
    } finally {
      if (session != null) {
        session.transaction().ended();
      }
    }
    if (setsAutoCommit) {
      connection.setAutoCommit(true);
    }
  }

  private void done(Session session, boolean commits, boolean turnsOn) {
    if (closes) {
      session.closed();
    } else if (toSavepoint) {
      session.transaction().rolledBackToSavepoint();
      session.replacement.settings.transactionEnded(false);
    } else if (commits || rollsBack) {
      session.transaction().ended();
      session.transactionEnded(commits);
    }
    if (setsAutoCommit) {
      session.replacement.settings.setAutoCommit(turnsOn);
    }
  }

  private void failed(Session session, boolean commits, Throwable thrown) {
    // The caller is told of a failed commit, and a server rolls back for a connection that is gone.
    if ((commits || rollsBack)
        && (session.isClosed() || SqlStates.mayHaveEndedTransaction(thrown))) {
      session.transaction().ended();
      session.replacement.settings.transactionEnded(false);
    }
    if (!tests) {
      session.failedWithoutCancel(thrown, false);
    }
  }
}

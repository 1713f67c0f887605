package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.Instead;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.protocols.sql.Dialect;
import dev.resilience.agent.protocols.sql.Sql;
import dev.resilience.agent.protocols.sql.SqlFailures;
import dev.resilience.agent.protocols.transactions.GlobalTransaction;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a transaction that a stop has aborted from seeming to commit. PostgreSQL answers such a
 * commit with a silent rollback, and other servers would commit only the work after the stop.
 */
public final class AbortedTransactions {
  /** Something that ends the transaction, in place of the commit that was asked for. */
  public interface Rollback {
    void run() throws SQLException;
  }

  /**
   * The handles whose transaction was lost with the physical connection. A driver with several
   * hosts may put another connection behind such a handle, which knows nothing of the loss.
   */
  private static final WeakIdentityMap<Connection, Boolean> LOST = new WeakIdentityMap<>();

  private AbortedTransactions() {}

  /** Is called after a statement from this handle was stopped. */
  static void afterStop(Connection handle, Session session) {
    if (session.physical() != handle
        && session.transaction().isAborted()
        && session.isClosed()
        && !session.replacement.isDue()
        && GlobalTransaction.current() == null) {
      LOST.putIfAbsent(handle, true);
    }
  }

  /** Returns whether the handle's transaction was lost, and forgets that. */
  public static boolean endOnHandle(Connection handle) {
    if (LOST.isEmpty() || LOST.get(handle) == null) {
      return false;
    }
    LOST.remove(handle);
    return true;
  }

  /** The token that fails a statement, or null if the statement may run. */
  static @Nullable ResilienceCall refusalOf(Connection handle, SentSql sent) {
    Session session = sent.session;
    Sql sql = sent.sql;
    if (!LOST.isEmpty() && (sql.rollsBack || !session.isClosed()) && endOnHandle(handle)) {
      session.transaction().resumeAborted(sent.autoCommit);
    }
    if (!session.transaction().isAborted() || sql.rollsBack) {
      return null;
    }
    if (sql.commits) {
      return failingCommit(session, () -> rollBackInSql(session));
    }
    session.transaction().decided();
    return sql.givesBack() || sql.kind.isCleanUp() ? null : Skipped.throwing(SqlFailures.aborted());
  }

  /** The token of a commit that rolls back and throws. */
  public static ResilienceCall failingCommit(@Nullable Session session, Rollback rollback) {
    return new Instead(
        () -> {
          SQLException failure = SqlFailures.aborted();
          if (session != null) {
            session.transaction().decided();
          } else {
            CallStack.current().failUnknownTransaction();
          }
          try {
            rollback.run();
          } catch (SQLException broken) {
            failure.setNextException(broken);
          }
          throw failure;
        });
  }

  /**
   * PostgreSQL runs nothing in an aborted transaction, so a lock could not be given back before the
   * rollback. The transaction is lost in any case, and stays marked as aborted.
   */
  static void makeWayFor(SentSql sent) {
    Session session = sent.session;
    if (sent.sql.locks.releases()
        && !sent.sql.rollsBack
        && session.dialect == Dialect.POSTGRESQL
        && session.transaction().isAborted()) {
      CallStack stack = CallStack.beginOwnCalls();
      try {
        rollBackInSql(session);
      } catch (SQLException broken) {
        // The statement itself is about to meet the same error.
      } finally {
        stack.endOwnCalls();
      }
    }
  }

  private static void rollBackInSql(Session session) throws SQLException {
    try (Statement statement = Objects.requireNonNull(session.physical()).createStatement()) {
      statement.execute("ROLLBACK");
    }
  }
}

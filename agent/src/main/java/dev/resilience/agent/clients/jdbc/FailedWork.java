package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.jdbc.connection.ServerStatus;
import dev.resilience.agent.clients.jdbc.connection.Session;
import dev.resilience.agent.clients.jdbc.connection.SqlTransaction;
import dev.resilience.agent.protocols.sql.SqlStates;

/** Decides what a failed or stopped call has done to its connection and to its transaction. */
final class FailedWork {
  private FailedWork() {}

  static void note(Session session, Throwable thrown, boolean stopped, boolean mayWrite) {
    SqlTransaction transaction = session.transaction();
    if (transaction.isOpen() && !leavesTransactionWhole(session, thrown, mayWrite)) {
      transaction.decided();
      if (stopped) {
        transaction.abort();
      }
    }
    if (stopped) {
      session.replacement.afterStop();
    }
  }

  /** For a call that has no cancel, so that only a socket's closing can have stopped it. */
  static void noteOther(Session session, Throwable thrown, boolean mayWrite) {
    note(session, thrown, SqlStates.isSocketClosedByStop(thrown), mayWrite);
  }

  /** Whether the server is known to have undone no more than the one statement. */
  private static boolean leavesTransactionWhole(
      Session session, Throwable thrown, boolean mayWrite) {
    if (session.isClosed() || SqlStates.mayHaveEndedTransaction(thrown)) {
      return false;
    }
    switch (session.dialect) {
      case POSTGRESQL:
        return ServerStatus.isInSoundTransaction(session);
      case MYSQL:
      case ORACLE:
      case H2:
        return true;
      case SQLITE:
        return !mayWrite; // It rolls everything back when a change is interrupted.
      default:
        return false; // SQL Server does so under XACT_ABORT, and of the others nothing is known.
    }
  }
}

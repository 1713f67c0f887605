package dev.resilience.agent.clients.jdbc.session;

import dev.resilience.agent.protocols.sql.SqlStates;
import dev.resilience.agent.spi.CallStack;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether MySQL or MariaDB has really undone the work that lost a conflict over a lock.
 * What was written to a table without transactions stays, and only a warning says so. That warning
 * comes when the whole transaction is rolled back, by the server or by the application.
 */
public final class LockConflicts {
  private static final int INCOMPLETE_ROLLBACK = 1196;
  private static final int DEADLOCK = 1213;

  /** The conflict of the open transaction, which its rollback has yet to tell about. */
  private volatile @Nullable WeakReference<SQLException> awaitingRollback;

  LockConflicts() {}

  /** Is called right after the failure, before the connection runs anything else. */
  public void lost(Connection physical, SQLException error, boolean inTransaction) {
    Set<Integer> codes = warnings(physical);
    // A server that lists not even the error keeps no warnings.
    boolean keptWork =
        codes == null
            || !codes.contains(error.getErrorCode())
            || codes.contains(INCOMPLETE_ROLLBACK);
    if (keptWork || (inTransaction && error.getErrorCode() != DEADLOCK)) {
      SqlStates.mayHaveLeftWork(error);
    }
    awaitingRollback = inTransaction && !keptWork ? new WeakReference<>(error) : null;
  }

  /** Is called right after a commit or a rollback has succeeded. */
  public void transactionEnded(Connection physical, boolean committed) {
    WeakReference<SQLException> awaiting = awaitingRollback;
    if (awaiting == null) {
      return;
    }
    awaitingRollback = null;
    SQLException error = awaiting.get();
    if (error != null && !committed) {
      Set<Integer> codes = warnings(physical);
      if (codes == null || codes.contains(INCOMPLETE_ROLLBACK)) {
        SqlStates.mayHaveLeftWork(error);
      } else {
        SqlStates.hasLeftNoWork(error);
      }
    }
  }

  /** The codes of the last statement's errors and warnings, or null if the server does not tell. */
  private static @Nullable Set<Integer> warnings(Connection physical) {
    CallStack stack = CallStack.beginOwnCalls();
    try (Statement statement = physical.createStatement();
        ResultSet rows = statement.executeQuery("SHOW WARNINGS")) {
      Set<Integer> codes = new HashSet<>();
      while (rows.next()) {
        codes.add(rows.getInt(2));
      }
      return codes;
    } catch (SQLException | RuntimeException unknown) {
      return null;
    } finally {
      stack.endOwnCalls();
    }
  }
}

package dev.resilience.agent.clients.jdbc.session;

import dev.resilience.agent.weave.Fields;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The result that MariaDB's driver is streaming on a connection. That driver sends the next command
 * first, and then reads the rest of the stream. If the stream ends in an error, as it does after a
 * cancel, the command's own answer is never read. From then on each statement on the connection
 * gets the answer of the one before it.
 */
public final class OpenStream {
  private static final int MORE_RESULTS = 8;

  private OpenStream() {}

  /** Whether a statement that is waiting now waits for the rows of an earlier one. */
  public static boolean isAheadOn(Session session) {
    return statementOf(session) != null;
  }

  /** Reads and drops what the server has yet to send. Returns whether there was anything. */
  public static boolean skipRest(Session session) throws SQLException {
    Statement statement = statementOf(session);
    if (statement == null || !isUnfinished(session, statement)) {
      return false;
    }
    while (statement.getMoreResults() || statement.getUpdateCount() != -1) {
      // Each turn closes one result.
    }
    return true;
  }

  private static boolean isUnfinished(Session session, Statement statement) {
    Object status = Fields.get(Fields.get(session.physical(), "getContext"), "getServerStatus");
    return Boolean.FALSE.equals(Fields.follow(statement, "currResult", "loaded"))
        || (status instanceof Integer && ((Integer) status & MORE_RESULTS) != 0);
  }

  private static @Nullable Statement statementOf(Session session) {
    Object client = session.isMariaDbDriver() ? Fields.read(session.physical(), "client") : null;
    Object ofOneHost = Fields.read(client, "currentClient");
    Object statement = Fields.read(ofOneHost != null ? ofOneHost : client, "streamStmt");
    return statement instanceof Statement ? (Statement) statement : null;
  }
}

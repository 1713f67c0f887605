package dev.resilience.agent.clients.jdbc.work;

import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.spi.Stopping;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Has the server stop a statement that ran out of time, and sees that it stops no other. */
public final class Cancel implements Stoppable.Abort {
  /** What a cancel gets, often with a new login, before the connection is given up. */
  static final long GRACE_NANOS = 1_000_000_000;

  private final Statement statement;
  public final Session session;

  /** The statement's text if it may change data, and else null. */
  private final @Nullable String write;

  /** Whether the request may still be on its way. */
  private volatile boolean unanswered;

  private volatile boolean sent;

  public Cancel(Statement statement, Session session, @Nullable String write) {
    this.write = write;
    this.statement = statement;
    this.session = session;
  }

  @Override
  public long graceNanos() {
    return GRACE_NANOS;
  }

  public boolean wasSent() {
    return sent;
  }

  @Override
  public void run() {
    CallStack stack = CallStack.beginOwnCalls();
    try {
      if (write != null && session.cannotUndo(write)) {
        return; // The socket is closed next, and the server then runs the statement to its end.
      }
      sent = true;
      unanswered = true;
      statement.cancel();
    } catch (SQLException | RuntimeException unreachable) {
      // Closing the socket comes next.
    } finally {
      stack.endOwnCalls();
    }
    unanswered = Stopping.get().isAbortCutShort();
  }

  /**
   * Is called by the statement's thread, before it has the connection back. A server cancels
   * whatever a connection runs when the request arrives, so one with a request under way is closed,
   * where a stop may do that.
   */
  public void settle() {
    Connection connection = unanswered && session.mayBeClosedByStop() ? session.physical() : null;
    if (connection == null) {
      return;
    }
    CallStack stack = CallStack.beginOwnCalls();
    try {
      abort(connection);
    } catch (SQLException | RuntimeException alreadyBroken) {
      // Then it runs no further statement either.
    } finally {
      stack.endOwnCalls();
    }
  }

  private static void abort(Connection connection) throws SQLException {
    try {
      if (!connection.isClosed()) {
        connection.abort(Runnable::run);
      }
    } catch (AbstractMethodError beforeJdbc41) {
      connection.close();
    }
  }
}

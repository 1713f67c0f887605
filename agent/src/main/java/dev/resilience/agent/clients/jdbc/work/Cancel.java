package dev.resilience.agent.clients.jdbc.work;

import dev.resilience.agent.clients.jdbc.session.OpenStream;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.spi.Stopping;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Has the server stop a statement that ran out of time, and sees that it stops no other. */
public final class Cancel implements Stoppable.Abort {
  /** What a cancel gets, often with a new login, before the connection is given up. */
  static final long GRACE_NANOS = 1_000_000_000;

  /** The work that is to be stopped. */
  public interface Work {
    /** Returns what may be done about it. It is asked among the agent's own calls. */
    Way wayToStop(Session session);
  }

  public enum Way {
    CANCEL,
    /** The driver's abort has the server end the connection, and drop what it has yet to run. */
    END_CONNECTION,
    /** The socket is closed next, if it may be, and the server then runs the work to its end. */
    LET_RUN
  }

  private final Statement statement;
  public final Session session;

  private final Work work;

  /** Whether the request may still be on its way. */
  private volatile boolean unanswered;

  private volatile boolean sent;

  /** Whether the statement's thread has the connection back, and may be running another. */
  private volatile boolean settled;

  public Cancel(Statement statement, Session session, Work work) {
    this.work = work;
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
      Way way = work.wayToStop(session);
      if (way == Way.LET_RUN) {
        return;
      }
      // Each side writes its flag before it reads the other's, so at least one sees the other.
      unanswered = true;
      if (settled) {
        return;
      }
      sent = true;
      Connection physical = session.physical();
      if (way == Way.CANCEL) {
        statement.cancel();
      } else if (physical != null) {
        abort(physical);
      }
    } catch (SQLException | RuntimeException unreachable) {
      // Closing the socket comes next.
    } finally {
      stack.endOwnCalls();
    }
    unanswered = Stopping.get().isAbortCutShort();
  }

  /**
   * Is called by the statement's thread when the driver has returned rows. The server sends those
   * that it had ready before the cancel's error, which must not be left in an {@link OpenStream}.
   */
  public void failIfRowsWereCut() throws SQLException {
    if (!sent) {
      return;
    }
    SQLException cut = new SQLException("the query was cancelled", "70100");
    CallStack stack = CallStack.beginOwnCalls();
    try {
      if (!OpenStream.skipRest(session)) {
        return;
      }
    } catch (SQLException expected) {
      cut.initCause(expected);
    } finally {
      stack.endOwnCalls();
    }
    throw cut;
  }

  /**
   * Is called by the statement's thread, before it has the connection back. A server cancels
   * whatever a connection runs when the request arrives, so one with a request under way is closed,
   * where a stop may do that.
   */
  public void settle() {
    settled = true;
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

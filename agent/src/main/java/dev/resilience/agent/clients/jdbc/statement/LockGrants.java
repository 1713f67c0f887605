package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.protocols.sql.SessionLocks;
import java.lang.ref.WeakReference;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Reads the answer to a request for a lock, once the application has moved to its row. A connection
 * that was refused the lock would otherwise pass for its holder for good.
 */
final class LockGrants extends ResilienceCall {
  private static final ThreadLocal<Request> AWAITED = new ThreadLocal<>();

  /** Refers to the driver's own statement. */
  private static final class Request extends WeakReference<Statement> {
    final Session session;

    Request(Statement statement, Session session) {
      super(statement);
      this.session = session;
    }
  }

  private final ResultSet rows;
  private final Request request;

  private LockGrants(ResultSet rows, Request request) {
    this.rows = rows;
    this.request = request;
    wantsResult = true;
  }

  static void await(Statement innermost, Session session) {
    AWAITED.set(new Request(innermost, session));
  }

  /** The adapter for {@code ResultSet.next}. */
  static @Nullable ResilienceCall ifAwaited(ResultSet rows) {
    Request request = SessionLocks.wereAnyUsed() ? AWAITED.get() : null;
    if (request == null) {
      return null;
    }
    Statement asked = request.get();
    try {
      if (asked != null && rows.getStatement() != asked) {
        return null;
      }
    } catch (SQLException | UnsupportedOperationException closedOrDetached) {
      return null;
    }
    AWAITED.remove();
    return asked == null ? null : new LockGrants(rows, request);
  }

  @Override
  public Object exit(
      @Nullable Object hasRow,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    try {
      if (Boolean.TRUE.equals(hasRow) && !rows.getBoolean(1)) {
        request.session.locks.refused();
      }
    } catch (SQLException unreadable) {
      // Then the lock may be held.
    }
    return KEEP;
  }
}

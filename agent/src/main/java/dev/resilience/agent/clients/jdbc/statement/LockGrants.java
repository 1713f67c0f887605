package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.protocols.sql.LockUse;
import dev.resilience.agent.protocols.sql.SessionLocks;
import dev.resilience.agent.spi.CallStack;
import java.lang.ref.WeakReference;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Reads the answer to a request for a lock, once the application has moved to its row. A connection
 * that was refused the lock would otherwise pass for its holder for good.
 */
final class LockGrants {
  private static final ThreadLocal<Request> AWAITED = new ThreadLocal<>();

  /** Refers to the driver's own statement. */
  private static final class Request extends WeakReference<Statement> {
    final Session session;

    Request(Statement statement, Session session) {
      super(statement);
      this.session = session;
    }
  }

  private LockGrants() {}

  static void await(Statement innermost, Session session) {
    AWAITED.set(new Request(innermost, session));
  }

  /** Is called when MySQL has answered a request whose caller is about to get a timeout. */
  static void giveBackIfGranted(Statement asked, SentSql sent) {
    LockUse use = sent.sql.locks;
    if (use.taken().isEmpty()) {
      return;
    }
    CallStack stack = CallStack.beginOwnCalls();
    try (ResultSet answer = asked.getResultSet();
        Statement release = asked.getConnection().createStatement()) {
      if (use.answersWithGrant() && answer != null && answer.next() && !answer.getBoolean(1)) {
        return;
      }
      if (use.taken().stream().allMatch(name -> name.startsWith("'"))) {
        for (String name : use.taken()) {
          release.execute("DO RELEASE_LOCK(" + name + ")");
        }
      } else if (sent.session.locks.mayBeHeld()) {
        sent.session.locks.apply(use); // Without its name, it cannot be told from the others.
      } else {
        release.execute("DO RELEASE_ALL_LOCKS()");
      }
    } catch (SQLException | RuntimeException notGivenBack) {
      sent.session.locks.apply(use);
    } finally {
      stack.endOwnCalls();
    }
  }

  /** Returns the token of a {@code next} that moves to the answer, or null for any other rows. */
  static @Nullable ResilienceCall ifAwaited(ResultSet rows) {
    Request request = SessionLocks.wereAnyUsed() ? AWAITED.get() : null;
    if (request == null) {
      return null;
    }
    Statement asked = request.get();
    if (asked != null && SessionLookup.statementOf(rows) != asked) {
      return null;
    }
    AWAITED.remove();
    return asked == null ? null : new Returning(hasRow -> readAnswer(rows, hasRow, request));
  }

  private static Object readAnswer(ResultSet rows, Object hasRow, Request request) {
    try {
      if (Boolean.TRUE.equals(hasRow) && !rows.getBoolean(1)) {
        request.session.locks.refused();
      }
    } catch (SQLException unreadable) {
      // Then the lock may be held.
    }
    return hasRow;
  }
}

package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.Call;
import dev.resilience.agent.guard.Causes;
import dev.resilience.agent.guard.Verdict;
import dev.resilience.agent.guard.drive.CallStack;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.RetrySettings;
import java.sql.CallableStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One {@code execute*} on the outermost layer of a statement. */
final class Execution extends JdbcOperation {
  /** What a cancel gets, often with a new login, before the connection is given up. */
  private static final long CANCEL_NANOS = 750_000_000;

  final Statement statement;
  private final Sql sql;
  private final boolean underWay;

  /** Also told by the layers below, which may know of a transaction that this one does not. */
  private boolean repeatable;

  /** This layer's session and those below. */
  private final List<Session> sessions = new ArrayList<>(2);

  private final boolean autoCommit;

  Execution(Site site, Statement statement, Sql sql, Session session, boolean autoCommit) {
    super(site);
    this.statement = statement;
    this.sql = sql;
    this.autoCommit = autoCommit;
    this.underWay = session.isUnderWay(autoCommit);
    // Every driver empties a batch even when it fails, so a second run would report success.
    this.repeatable = session.commitsEach(autoCommit) && !site.name().endsWith("Batch");
    sessions.add(session);
    StatementNotes notes = StatementNotes.ifAny(statement);
    if (notes != null) {
      notes.cancelled = false;
    }
  }

  /** The same execution has reached a layer below. */
  void reached(Session below) {
    if (!sessions.contains(below)) {
      sessions.add(below);
      repeatable &= below.commitsEach(autoCommit);
    }
    below.starting(autoCommit);
  }

  @Override
  public Admission admission() {
    return underWay ? Admission.UNDER_WAY : Admission.ORDINARY;
  }

  @Override
  public WhenLate whenLate() {
    return sql.isCleanUp() ? WhenLate.GRACE : WhenLate.REFUSE;
  }

  /** Whether or not a rule guards it. */
  void starting() {
    sessions.get(0).starting(autoCommit);
  }

  void succeeded() {
    for (Session session : sessions) {
      session.succeeded(sql);
    }
  }

  @Override
  public @Nullable Object @Nullable [] beforeAttempt(Call call) {
    starting();
    return null;
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(Call call) {
    if (call.thrown() == null) {
      succeeded();
    }
    return null;
  }

  /** A driver's own query timeout may cancel too, and that is a failure. */
  @Override
  protected boolean isCancellation(Throwable thrown) {
    StatementNotes notes = StatementNotes.ifAny(statement);
    try {
      return super.isCancellation(thrown)
          || (notes != null && notes.cancelled && statement.getQueryTimeout() == 0);
    } catch (SQLException closed) {
      return true;
    }
  }

  @Override
  public boolean isWorthRetrying(
      RetrySettings retry, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    if (thrown == null) {
      return false;
    }
    if (retry.retryExceptions.isEmpty()) {
      return SqlStates.wasRolledBack(thrown);
    }
    return (verdict == Verdict.FAILURE || SqlStates.wasRolledBack(thrown))
        && Causes.includeAny(thrown, retry.retryExceptions);
  }

  @Override
  public boolean mayRepeat(Call call, boolean declaredIdempotent) {
    StatementNotes notes = StatementNotes.ifAny(statement);
    Throwable thrown = call.thrown();
    if (!repeatable
        || thrown == null
        || (notes != null && notes.hasStream)
        || (sql != Sql.PLAIN && sql != Sql.OTHER)) {
      return false;
    }
    return declaredIdempotent
        || (sql == Sql.PLAIN
            && !(statement instanceof CallableStatement)
            && SqlStates.wasRolledBack(thrown));
  }

  @Override
  public Runnable abort() {
    return cancelling(statement);
  }

  static Runnable cancelling(Statement statement) {
    return () -> {
      CallStack stack = CallStack.beginOwnCalls();
      try {
        statement.cancel();
      } catch (SQLException | RuntimeException unreachable) {
        // Closing the socket comes next.
      } finally {
        stack.endOwnCalls();
      }
    };
  }

  @Override
  public long abortGraceNanos() {
    return CANCEL_NANOS;
  }

  @Override
  public boolean mayInterrupt() {
    return false;
  }
}

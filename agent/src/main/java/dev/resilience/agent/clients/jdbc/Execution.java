package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.Call;
import dev.resilience.agent.guard.Causes;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Route;
import dev.resilience.agent.guard.Verdict;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One {@code execute*} on the outermost layer of a statement. */
final class Execution extends JdbcOperation {
  final Statement statement;
  private final Route route;
  private final StatementNotes notes;
  private final Sql sql;
  private final boolean underWay;
  private final boolean autoCommit;
  private final Connection connection;
  private final Session session;

  /** The sessions of the layers below, the driver's last. */
  private List<Session> below = Collections.emptyList();

  /** Also told by the layers below, which may know of a transaction that this one does not. */
  private boolean repeatable;

  private long startedAt;

  /** When the innermost connection was used before this. */
  private long usedBefore;

  /** Set by the watchdog. */
  private volatile @Nullable Cancel cancel;

  Execution(
      Site site,
      Statement statement,
      StatementNotes notes,
      Sql sql,
      Connection connection,
      Session session,
      boolean autoCommit,
      boolean isBatch,
      Route route) {
    super(site);
    this.statement = statement;
    this.route = route;
    this.notes = notes;
    this.sql = sql;
    this.connection = connection;
    this.session = session;
    this.autoCommit = autoCommit;
    this.underWay = session.isUnderWay(autoCommit);
    // Every driver empties a batch even when it fails, so a second run would report success.
    this.repeatable = session.commitsEach(autoCommit) && !isBatch && !notes.hasStream;
    if (notes.cancelled) {
      notes.cancelled = false;
    }
  }

  /** The same execution has reached a layer below. */
  void reached(Session inner, Connection innerConnection) {
    if (inner != session && !below.contains(inner)) {
      below = below.isEmpty() ? new ArrayList<>(2) : below;
      below.add(inner);
      session.wraps(inner, innerConnection);
      repeatable &= inner.commitsEach(autoCommit);
      usedBefore = inner.use(startedAt);
    }
    inner.starting(autoCommit);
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
  void starting(long now) {
    notes.running = true;
    startedAt = now;
    usedBefore = session.use(startedAt);
    session.starting(autoCommit);
  }

  /** After a statement that was started. */
  void ended(@Nullable Throwable thrown) {
    notes.running = false;
    settleCancel();
    Boolean open = null;
    if (thrown != null) {
      open = (autoCommit && sql.mayBegin()) ? Boolean.TRUE : null;
    } else if (autoCommit && (sql != Sql.PLAIN || session.hasBegunInSql())) {
      Connection physical = session.physical(connection);
      open = physical == null ? null : ServerStatus.inTransaction(physical);
    }
    for (int i = -1; i < below.size(); i++) {
      Session layer = i < 0 ? session : below.get(i);
      if (thrown == null) {
        layer.succeeded(sql);
      }
      if (open != null) {
        layer.inTransaction(open);
      }
    }
  }

  @Override
  public boolean wasCancelledByTimeout() {
    return cancel != null;
  }

  private void settleCancel() {
    Cancel sent = cancel;
    if (sent != null) {
      cancel = null;
      sent.settle();
    }
  }

  @Override
  public @Nullable Object @Nullable [] beforeAttempt(Call call) {
    settleCancel();
    starting(call.admittedAt());
    return null;
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(Call call) {
    if (!call.wasRejected()) {
      ended(call.thrown());
    }
    return null;
  }

  /**
   * A pool may hold many connections that died in an outage. Finding one out says nothing of the
   * database now, and were it a failed probe, each would cost another wait of the breaker.
   */
  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    Verdict verdict = super.judge(rule, result, thrown);
    return verdict == Verdict.FAILURE && predatesOutage(rule) && lostItsConnection()
        ? Verdict.IGNORED
        : verdict;
  }

  private boolean predatesOutage(Rule rule) {
    Guard guard = route.guard;
    for (Guard shadow : route.shadows) {
      guard = shadow.name.equals(rule.name) ? shadow : guard;
    }
    return guard != null && guard.hasOpenedSince(usedBefore) && !guard.hasOpenedSince(startedAt);
  }

  private boolean lostItsConnection() {
    Connection physical = session.physical(connection);
    return physical == null || DeadConnections.isClosed(physical);
  }

  /** A driver's own query timeout may cancel too, and that is a failure. */
  @Override
  protected boolean isCancellation(Throwable thrown) {
    try {
      return super.isCancellation(thrown) || (notes.cancelled && statement.getQueryTimeout() == 0);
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
    Throwable thrown = call.thrown();
    if (!repeatable || thrown == null || (sql != Sql.PLAIN && sql != Sql.OTHER)) {

      return false;
    }
    return declaredIdempotent
        || (sql == Sql.PLAIN
            && !(statement instanceof CallableStatement)
            && SqlStates.wasRolledBack(thrown));
  }

  @Override
  public Runnable abort() {
    Cancel request = new Cancel(statement, connection, session);
    cancel = request;
    return request;
  }

  @Override
  public long abortGraceNanos() {
    return Cancel.GRACE_NANOS;
  }

  @Override
  public boolean mayInterrupt() {
    return false;
  }
}

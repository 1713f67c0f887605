package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.jdbc.session.OpenStream;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.work.Cancel;
import dev.resilience.agent.clients.jdbc.work.JdbcOperation;
import dev.resilience.agent.protocols.sql.Dialect;
import dev.resilience.agent.protocols.sql.SchemaChanges;
import dev.resilience.agent.protocols.sql.SessionValues;
import dev.resilience.agent.protocols.sql.SqlKind;
import dev.resilience.agent.protocols.sql.SqlStates;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.SocketObserver;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import dev.resilience.rules.When;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One {@code execute*} on the outermost layer of a statement. */
public final class Execution extends JdbcOperation implements RemoteCall, SocketObserver {
  /**
   * A first write of this size never waits for the server, and so is not worth reading the clock.
   */
  private static final int FITS_SEND_BUFFER = 4096;

  final Statement statement;
  final SentSql sent;
  final Route route;

  /**
   * Whether it continues a transaction, a migration, the preparing of another statement, or the
   * work under a lock that its connection holds.
   */
  final boolean isUnderWay;

  /** Whether it is a schema change, or a part of a migration, that its rule does not single out. */
  final boolean isUnstoppable;

  /** Whether it gives something back or waits for a lock, so that no guard rejects or counts it. */
  boolean isExempt;

  private final Connection handle;

  /** The same SQL on other connections, as below a driver that shards. The watchdog reads it. */
  private volatile List<SentSql> handedOn = Collections.emptyList();

  /**
   * The deepest layer that the execution has reached, which is the one to cancel. A failover proxy
   * above it would keep a cancel waiting until the statement had ended.
   */
  private volatile Statement innermost;

  private boolean repeatable;
  private boolean reachedDriver;
  private boolean failureExamined;
  private boolean hasWritten;
  private long startedAt;
  private volatile long movedAt = Long.MIN_VALUE;

  /** When the connection was used before this. */
  private long usedBefore;

  /** The watchdog sets this when the attempt has run out of time. */
  private volatile @Nullable Cancel cancel;

  Execution(Site site, Connection handle, Statement statement, SentSql sent, Route route) {
    super(site);
    this.handle = handle;
    this.statement = statement;
    this.innermost = statement;
    this.sent = sent;
    this.route = route;
    Session session = sent.session;
    boolean migrates = Migrations.runHere();
    isUnderWay =
        migrates
            || session.looksUpCatalog
            || session.transaction().isUnderWay(sent.autoCommit)
            || session.locks.areHeld();
    isUnstoppable = (migrates || sent.sql.changesSchema) && !singlesOutSchemaChanges(route.guard);
    // Every driver empties a batch even when it fails, so a second run would report success.
    repeatable =
        sent.commitsEach()
            && !sent.isBatch
            && !sent.notes.hasStream
            && sent.sql.locks.isNone()
            && !sent.sql.assignsVariables;
    sent.notes.session = session;
    if (sent.notes.cancelled) {
      sent.notes.cancelled = false;
    }
  }

  private static boolean singlesOutSchemaChanges(@Nullable GuardView guard) {
    When when = guard == null ? null : guard.rule().when;
    return when != null && when.sql != null && SchemaChanges.areNamedBy(when.sql.toString());
  }

  /** Is called, under the deadline, as the execution enters each layer of the statement. */
  void reached(Statement layer) throws SQLException {
    if (!reachedDriver) {
      reachedDriver = true;
      AbortedTransactions.makeWayFor(sent);
    }
    if (layer == innermost || layer == statement) {
      return;
    }
    innermost = layer;
    if (sent.session.dialect == Dialect.OTHER) {
      follow(layer.getConnection());
    }
  }

  /** What was taken for the physical connection may be a wrapper that hides one or several. */
  private void follow(@Nullable Connection connection) throws SQLException {
    Session inner = connection == null ? null : Session.behind(connection);
    if (connection == null
        || inner == null
        || inner == sent.session
        || handedOn.stream().anyMatch(known -> known.session == inner)) {
      return;
    }
    SentSql below = new SentSql(sent, inner, connection.getAutoCommit());
    List<SentSql> all = new ArrayList<>(handedOn);
    all.add(below);
    handedOn = all;
    repeatable &= below.commitsEach();
    below.asked();
    below.starting();
  }

  /**
   * Is called as an exception leaves each layer, so first while the server's warnings are fresh.
   */
  void failedIn(SQLException error) {
    if (failureExamined) {
      return;
    }
    failureExamined = true;
    if (sent.sql.assignsVariables) {
      SqlStates.mayHaveLeftWork(error);
      return;
    }
    List<SentSql> below = handedOn;
    SentSql last = below.isEmpty() ? sent : below.get(below.size() - 1);
    Connection physical = last.session.physical();
    if (physical != null
        && last.session.dialect == Dialect.MYSQL
        && SqlStates.isLockConflict(error)
        && rulebook.current().all.stream().anyMatch(active -> active.rule.retry != null)) {
      last.session.conflicts.lost(physical, error, !last.commitsEach());
    }
  }

  /**
   * Is called as each layer returns. MySQL answers the cancel of a wait with a value and no error,
   * so the caller would go on as if it had the lock.
   */
  void returned() throws SQLException {
    Cancel request = cancel;
    if (request != null
        && request.wasSent()
        && sent.session.dialect == Dialect.MYSQL
        && (sent.sql.locks.waits() || !sent.sql.changesData || sent.sql.runsCode)
        && sent.text != null
        && SessionValues.mayHideCancel(sent.text)) {
      LockGrants.giveBackIfGranted(innermost, sent);
      throw new SQLException("the wait was cancelled", "70100");
    }
    if (request != null) {
      request.failIfRowsWereCut();
    }
  }

  @Override
  public Admission admission() {
    if (isExempt) {
      return Admission.EXEMPT;
    }
    return isUnderWay ? Admission.UNDER_WAY : isUnstoppable ? Admission.STREAM : Admission.ORDINARY;
  }

  @Override
  public WhenLate whenLate() {
    return sent.sql.kind.isCleanUp() || sent.sql.givesBack() ? WhenLate.GRACE : WhenLate.REFUSE;
  }

  /** Is called before each attempt, whether or not a rule guards it. */
  void starting(long now) {
    sent.notes.running = true;
    failureExamined = false;
    hasWritten = false;
    startedAt = now;
    usedBefore = sent.session.use(startedAt);
    sent.starting();
  }

  /** Is called after a statement that was started. */
  void ended(@Nullable Throwable thrown) {
    sent.notes.running = false;
    // A lock that was granted at the last moment has to be known before the cancel is settled.
    boolean stopped = thrown != null && settleCancel() != null;
    List<SentSql> below = handedOn;
    for (int i = -1; i < below.size(); i++) {
      SentSql each = i < 0 ? sent : below.get(i);
      if (thrown != null) {
        each.failed(thrown, stopped);
      } else {
        each.succeeded();
      }
    }
    if (stopped) {
      AbortedTransactions.afterStop(handle, sent.session);
    }
    settleAfterAnswer();
    if (thrown == null && sent.sql.locks.answersWithGrant()) {
      LockGrants.await(innermost, sent.session);
    }
  }

  @Override
  public boolean wasCancelledByTimeout() {
    return cancel != null;
  }

  @Override
  public boolean runsOn(Session session) {
    return sent.session == session;
  }

  /** Returns the cancel of a stop that has begun, or null. */
  private @Nullable Cancel settleCancel() {
    Cancel request = cancel;
    if (request != null) {
      cancel = null;
      request.settle();
    }
    return request;
  }

  private void settleAfterAnswer() {
    Cancel request = settleCancel();
    if (request != null) {
      request.session.noteIfClosedByStop();
    }
  }

  @Override
  public @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    settleAfterAnswer();
    starting(call.admittedAt());
    return null;
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    if (!call.wasRejected() && reachedDriver) {
      ended(call.thrown());
    }
    return null;
  }

  /** A large parameter or a long batch does not hang for as long as the server takes more of it. */
  @Override
  public void wroteToSocket(int bytes) {
    if ((hasWritten || bytes > FITS_SEND_BUFFER) && cancel == null) {
      movedAt = rulebook.environment.now();
    }
    hasWritten = true;
  }

  @Override
  public long movedAt() {
    return movedAt;
  }

  /**
   * A pool may hold many connections that died in an outage. Finding one out says nothing of the
   * database now, and were it a failed probe, each would cost another wait of the breaker.
   */
  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    Verdict verdict = super.judge(rule, result, thrown);
    return verdict == Verdict.FAILURE && predatesOutage(rule) && sent.session.isClosed()
        ? Verdict.IGNORED
        : verdict;
  }

  private boolean predatesOutage(Rule rule) {
    GuardView guard = route.guard;
    for (GuardView shadow : route.shadows) {
      guard = shadow.rule().name.equals(rule.name) ? shadow : guard;
    }
    return guard != null && guard.hasOpenedSince(usedBefore) && !guard.hasOpenedSince(startedAt);
  }

  /** A driver's own query timeout may cancel too, and that is a failure. */
  @Override
  protected boolean isCancellation(Throwable thrown) {
    try {
      return super.isCancellation(thrown)
          || (sent.notes.cancelled && statement.getQueryTimeout() == 0);
    } catch (SQLException closed) {
      return true;
    }
  }

  @Override
  protected boolean isRetriedByDefault(Throwable thrown) {
    return SqlStates.isLockConflict(thrown);
  }

  @Override
  public Repeatable repeatable(CallView call) {
    Throwable thrown = call.thrown();
    SqlKind kind = sent.sql.kind;
    if (!repeatable || thrown == null || (kind != SqlKind.PLAIN && kind != SqlKind.OTHER)) {
      return Repeatable.NEVER;
    }
    return Repeatable.safeIf(
        kind == SqlKind.PLAIN
            && !(statement instanceof CallableStatement)
            && hasChangedNothing(thrown));
  }

  private boolean hasChangedNothing(Throwable thrown) {
    if (SqlStates.isLockConflict(thrown)) {
      return SqlStates.wasRolledBack(thrown);
    }
    // Another attempt on a closed connection would only hide the first error.
    return (!sent.sql.mayWrite && !sent.session.isClosed())
        || (sent.session.dialect.undoesRefusedWrites() && SqlStates.isRefusalByServer(thrown));
  }

  @Override
  public @Nullable Abort abort() {
    if (isUnstoppable) {
      return null;
    }
    List<SentSql> below = handedOn;
    Cancel request =
        new Cancel(
            below.size() > 1 ? statement : innermost,
            below.size() == 1 ? below.get(0).session : sent.session,
            this::wayToStop);
    cancel = request;
    return request;
  }

  private Cancel.Way wayToStop(Session session) {
    if (sent.sql.locks.releases() && !sent.sql.locks.waits() && !sent.sql.changesData) {
      return Cancel.Way.LET_RUN; // After a cancel the connection would keep its lock for good.
    }
    String write = sent.sql.changesData ? sent.text : null;
    boolean isWhole = !sent.isBatch || statement instanceof PreparedStatement;
    if (write != null && session.cannotUndo(write, isWhole)) {
      return Cancel.Way.LET_RUN;
    }
    boolean skipsOne = sent.isBatch && session.goesOnWithCancelledBatch();
    if (!skipsOne && !OpenStream.isAheadOn(session)) {
      return Cancel.Way.CANCEL;
    }
    if (session.isMariaDbDriver() && session.mayBeClosedByStop()) {
      return Cancel.Way.END_CONNECTION;
    }
    // The gap that a cancel leaves in a batch does no harm in a transaction, which it aborts.
    return sent.commitsEach() || OpenStream.isAheadOn(session)
        ? Cancel.Way.LET_RUN
        : Cancel.Way.CANCEL;
  }

  @Override
  public StoppedBy stoppedBy() {
    return isUnstoppable || !sent.session.mayBeClosedByStop()
        ? StoppedBy.NOTHING
        : StoppedBy.SOCKET;
  }
}

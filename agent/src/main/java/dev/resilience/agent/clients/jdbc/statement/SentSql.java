package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.jdbc.session.ServerStatus;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.protocols.sql.Dialect;
import dev.resilience.agent.protocols.sql.SessionValues;
import dev.resilience.agent.protocols.sql.Sql;
import dev.resilience.agent.protocols.sql.SqlKind;
import dev.resilience.agent.protocols.sql.SqlTransaction;
import dev.resilience.agent.protocols.sql.StateChange;
import org.jspecify.annotations.Nullable;

/** The SQL of one execution on one physical connection, and what its outcome does to that. */
final class SentSql {
  final StatementNotes notes;
  final Session session;
  final boolean autoCommit;
  final boolean isBatch;
  final Sql sql;

  /** Null if the statement was prepared before the agent was there. */
  final @Nullable String text;

  SentSql(
      StatementNotes notes,
      @Nullable Object[] arguments,
      boolean isBatch,
      Session session,
      boolean autoCommit) {
    this.notes = notes;
    this.session = session;
    this.autoCommit = autoCommit;
    this.isBatch = isBatch;
    String batched = isBatch ? notes.takeBatchedText() : null;
    if (batched != null) {
      text = batched;
      sql = Sql.readInBatch(batched, session.dialect);
    } else if (arguments.length > 0) {
      text = (String) arguments[0];
      sql = text == null ? Sql.UNKNOWN : Sql.read(text, session.dialect);
    } else {
      text = notes.text();
      sql = notes.sql(session.dialect);
    }
  }

  /** The same SQL on a connection that a wrapper has handed it on to. */
  SentSql(SentSql outer, Session session, boolean autoCommit) {
    this.notes = outer.notes;
    this.isBatch = outer.isBatch;
    this.text = outer.text;
    this.sql = outer.sql;
    this.session = session;
    this.autoCommit = autoCommit;
  }

  boolean commitsEach() {
    return session.transaction().commitsEach(autoCommit);
  }

  /** Is called before a guard may reject the statement. */
  void asked() {
    session.transaction().asked(autoCommit, sql.changesData);
  }

  void starting() {
    SqlTransaction transaction = session.transaction();
    if (sql.runsCode) {
      session.replacement.ranCode();
    }
    if (sql.commits || sql.rollsBack) {
      transaction.decided();
    }
    if (sql.isWork()) {
      transaction.starting(autoCommit);
    }
  }

  void succeeded() {
    SqlTransaction transaction = session.transaction();
    boolean mayOpenOrEnd = autoCommit && (sql.kind != SqlKind.PLAIN || transaction.hasBegunInSql());
    Boolean open = mayOpenOrEnd ? ServerStatus.inTransaction(session) : null;
    transaction.succeeded(sql);
    if (open != null) {
      transaction.isOpenAfter(sql, open);
    }
    if (sql.kind.endsTransaction() || sql.rollsBack) {
      session.transactionEnded(!sql.rollsBack);
    }
    if (sql.changesData && session.lacksEarlierResults) {
      session.lacksEarlierResults = false;
    }
    leftOnConnection();
  }

  /** Whether the statement gives something back, so that nothing may reject it. */
  boolean givesBack() {
    return sql.givesBack() || (sql.dropsTable && session.hasTemporaryTable);
  }

  /**
   * Whether it asks a substitute for what only the closed connection knew, such as the last key.
   */
  boolean asksForLostResult() {
    return session.lacksEarlierResults && text != null && SessionValues.asksForEarlierResult(text);
  }

  /** Notes the locks and settings that the statement has left. */
  void leftOnConnection() {
    session.locks.apply(sql.locks);
    if (sql.makesTemporaryTable) {
      session.hasTemporaryTable = true;
    }
    if (sql.state != StateChange.NONE) {
      boolean mayBeRolledBack = session.dialect == Dialect.POSTGRESQL && !commitsEach();
      session.replacement.settings.ran(sql.state, text, mayBeRolledBack);
    }
    session.noteIfItHasToStayOpen();
  }

  void failed(Throwable thrown, boolean stopped) {
    if (autoCommit && sql.kind.mayBegin()) {
      session.transaction().isOpenAfter(sql, true);
    }
    if (!sql.locks.taken().isEmpty() && sql.kind != SqlKind.PLAIN && !stopped) {
      session.locks.apply(sql.locks); // A script may have got its lock before it failed.
    }
    if (sql.commits && session.isClosed()) {
      session.transaction().ended(); // The caller is being told that the commit has failed.
    }
    session.failed(thrown, stopped, sql.mayWrite);
    if (stopped && isBatch) {
      // The server has undone one statement, and a commit would store the rest of the batch.
      session.transaction().abort();
    }
  }
}

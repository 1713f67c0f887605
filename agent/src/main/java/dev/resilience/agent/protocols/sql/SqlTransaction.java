package dev.resilience.agent.protocols.sql;

import dev.resilience.agent.protocols.transactions.GlobalTransaction;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Hold;
import dev.resilience.agent.spi.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * Follows the transactions of one physical connection, one after the other, and reports them to the
 * attempts that touch them. The thread that has the connection changes it.
 */
public final class SqlTransaction {
  private final Dialect dialect;

  /** Whether work has been sent since the last commit or rollback, outside auto-commit. */
  private volatile boolean working;

  /** How many transactions have been begun in SQL, which a driver's auto-commit flag misses. */
  private volatile int begun;

  private volatile boolean manualInSql;

  /** The driver's auto-commit flag, when work was last sent. */
  private boolean flagWasOn = true;

  /** Whether a stop has cost the transaction its work, so that it must not seem to commit. */
  private volatile boolean aborted;

  /** The JTA transaction that has been told of that. */
  private volatile @Nullable GlobalTransaction abortedIn;

  private volatile @Nullable GlobalTransaction enlistedIn;

  /** The connection's own transaction, as the attempts know it. */
  private volatile @Nullable Transaction local;

  /** Ends with the transaction, or before if its thread gives the connection back to a pool. */
  private volatile @Nullable Hold hold;

  public SqlTransaction(Dialect dialect) {
    this.dialect = dialect;
  }

  /** Is called when the connection starts to work for a JTA transaction. */
  public void enlist(GlobalTransaction global) {
    if (enlistedIn != global) {
      abortedIn = null; // An earlier JTA transaction may be unfinished, and stays aborted.
      ended();
      enlistedIn = global;
    }
  }

  /** The JTA transaction may have ended on another thread or through another connection. */
  private @Nullable GlobalTransaction enlistment() {
    GlobalTransaction global = enlistedIn;
    if (global == null || !global.hasEnded()) {
      return global;
    }
    enlistedIn = null;
    ended();
    return null;
  }

  /** Whether each statement is a transaction of its own, given the driver's flag. */
  public boolean commitsEach(boolean autoCommit) {
    return enlistment() == null && autoCommit && begun == 0 && !manualInSql;
  }

  public boolean hasBegunInSql() {
    return begun > 0;
  }

  /** Whether the open transaction is one that the driver knows nothing of. */
  public boolean isBegunOnlyInSql() {
    return begun > 0 && flagWasOn;
  }

  /** Whether work has been done that the next statement continues, here or in another store. */
  public boolean isUnderWay(boolean autoCommit) {
    return !commitsEach(autoCommit) && (working || begun > 0 || GlobalTransaction.isUnderWayHere());
  }

  public boolean isAborted() {
    enlistment();
    return aborted;
  }

  /** Is called before work may be rejected, since a write that never ran is missing as well. */
  public void asked(boolean autoCommit, boolean mayWrite) {
    if (mayWrite && !commitsEach(autoCommit)) {
      reported().changed();
    }
  }

  /** Is called before work is sent, since work that fails may have done a part. */
  public void starting(boolean autoCommit) {
    flagWasOn = autoCommit;
    if (commitsEach(autoCommit)) {
      if (local != null || working) {
        ended(); // Auto-commit was turned on in a way that the agent did not see.
      }
    } else if (!working) {
      working = true;
      reported();
      GlobalTransaction.workStartsHere();
    }
  }

  private Transaction reported() {
    GlobalTransaction global = enlistment();
    Transaction known = global != null ? global.reported : local;
    if (known == null) {
      known = CallStack.current().beginTransaction(null);
      hold = CallStack.current().hold();
      local = known;
    }
    return known;
  }

  /** Whether there is a transaction that the attempts know of. */
  public boolean isOpen() {
    return enlistment() != null || local != null;
  }

  /** Is called when a failure, a commit or a rollback settles what becomes of earlier work. */
  public void decided() {
    if (isOpen()) {
      reported().failed();
    }
  }

  /** Is called when a stop has made the server undo the transaction, or refuse to commit it. */
  public void abort() {
    if (isOpen() && !aborted) {
      aborted = true;
      reported().failed();
      GlobalTransaction global = enlistedIn != null ? enlistedIn : GlobalTransaction.current();
      if (global != null) {
        global.partAborted();
        abortedIn = global;
      }
    }
  }

  /** Takes over a transaction that a stop has aborted on another physical connection. */
  public void resumeAborted(boolean autoCommit) {
    if (commitsEach(autoCommit)) {
      begun = 1;
    }
    starting(autoCommit);
    reported();
    abort();
  }

  /** A rollback to a savepoint succeeds only if the work before that savepoint is whole. */
  public void rolledBackToSavepoint() {
    GlobalTransaction global = abortedIn;
    if (global != null) {
      abortedIn = null;
      global.partRestored();
    }
    if (aborted) {
      aborted = false;
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  public void succeeded(Sql sql) {
    SqlKind kind = sql.kind;
    if (sql.rollsBack) {
      rolledBackToSavepoint();
    }
    if (kind == SqlKind.BEGIN) {
      begun = dialect == Dialect.SQL_SERVER ? begun + 1 : 1; // There, they nest.
      opened(sql);
    } else if (kind == SqlKind.MANUAL_COMMIT) {
      manualInSql = true;
    } else if (kind == SqlKind.SCRIPT_THAT_ENDS) {
      begun = 0; // Its commit may be under a condition, so work in manual commit goes on.
    } else if (kind == SqlKind.COMMIT && begun > 1) {
      begun--;
    } else if (kind.endsTransaction()) {
      manualInSql &= kind != SqlKind.AUTO_COMMIT;
      ended();
    }
  }

  /**
   * Is called after a statement in auto-commit, where the server says whether a transaction is open
   * or a script that failed may have left one.
   */
  public void isOpenAfter(Sql sql, boolean open) {
    if (open && begun == 0) {
      begun = 1;
      opened(sql);
    } else if (!open && !aborted) {
      ended();
    }
  }

  private void opened(Sql sql) {
    Transaction transaction = reported();
    if (sql.mayWrite) {
      transaction.changed();
    }
  }

  /** Is called when a handle is closed. No pool rolls back a transaction that sent nothing. */
  public void handleClosed() {
    releaseHold();
    if (local != null && !working && begun == 0 && !aborted) {
      ended();
    }
  }

  /** Is called after a commit or a rollback. */
  public void ended() {
    working = false;
    begun = 0;
    rolledBackToSavepoint();
    Transaction transaction = local;
    if (transaction != null) {
      local = null;
      transaction.end();
      releaseHold();
    }
  }

  private void releaseHold() {
    Hold held = hold;
    if (held != null) {
      hold = null;
      held.release();
    }
  }
}

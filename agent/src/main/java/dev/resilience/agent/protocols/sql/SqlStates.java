package dev.resilience.agent.protocols.sql;

import static dev.resilience.agent.protocols.sql.DriverCodes.has;
import static dev.resilience.agent.protocols.sql.DriverCodes.means;

import dev.resilience.agent.protocols.sql.DriverCodes.Meaning;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;

/**
 * What a driver's exception says about the database. State and vendor code decide, the class comes
 * last, and anything unlisted is a healthy answer.
 */
public final class SqlStates {
  /** The lock conflicts after which some of the work is, or may be, still there. */
  private static final WeakIdentityMap<Throwable, Boolean> NOT_UNDONE = new WeakIdentityMap<>();

  private SqlStates() {}

  /** Notes that the server has not undone all the work that lost this conflict, or not yet. */
  public static void mayHaveLeftWork(SQLException conflict) {
    NOT_UNDONE.putIfAbsent(conflict, true);
  }

  /** Notes that a rollback has undone the rest of that work. */
  public static void hasLeftNoWork(SQLException conflict) {
    NOT_UNDONE.remove(conflict);
  }

  /** Whether an exception that JDBC threw means that the database is unwell. */
  public static boolean isFailure(Throwable thrown) {
    if (ExhaustedPools.threw(thrown)) {
      return true;
    }
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof Rejected
          || cause instanceof SocketException
          || cause instanceof InterruptedIOException
          || cause instanceof UnknownHostException) {
        return true;
      }
      if (cause instanceof SQLException) {
        SQLException error = (SQLException) cause;
        if (means(Meaning.CALLERS_FAULT, error)
            || isLockConflict(error)
            || stateClass(error).equals("28")) {
          return false;
        }
        if (stateClass(error).equals("08")
            || means(Meaning.FAILING_STATE, error)
            || means(Meaning.FAILING_CODE, error)
            || error instanceof SQLRecoverableException
            || error instanceof SQLTimeoutException) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether the database undid all the work that lost a deadlock, or a wait for a lock. */
  public static boolean wasRolledBack(Throwable thrown) {
    return isLockConflict(thrown)
        && Causes.of(thrown).stream().allMatch(cause -> NOT_UNDONE.get(cause) == null);
  }

  /** Whether the error is one after which a server may have rolled back the whole transaction. */
  public static boolean mayHaveEndedTransaction(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      String stateClass = cause instanceof SQLException ? stateClass((SQLException) cause) : "";
      if (cause instanceof IOException || isLockConflict(cause) || has("08 25 40", stateClass)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the call failed because a stop closed its socket, or kept it from opening one. */
  public static boolean isSocketClosedByStop(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof TimedOut
          || (cause instanceof SocketException
              && String.valueOf(cause.getMessage()).startsWith("resilience:"))) {
        return true;
      }
    }
    return false;
  }

  /** Whether the error is a deadlock, a serialization failure or too long a wait for a lock. */
  public static boolean isLockConflict(Throwable thrown) {
    return thrown instanceof SQLException
        && ("40001".equals(((SQLException) thrown).getSQLState())
            || means(Meaning.LOCK_CONFLICT, (SQLException) thrown));
  }

  /** Whether a failed connect may succeed in a moment. A pool has waited long enough already. */
  public static boolean mayConnectAgain(Throwable thrown) {
    if (ExhaustedPools.threw(thrown)) {
      return false;
    }
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof SQLException) {
        SQLException error = (SQLException) cause;
        if (!means(Meaning.CALLERS_FAULT, error)
            && (means(Meaning.CONNECT_AGAIN, error)
                || (stateClass(error).equals("08") && Causes.include(error, IOException.class)))) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Whether the server itself refused the statement, as for a constraint, its syntax or a read-only
   * database. A driver's own complaint, such as one about a missing result, may follow a commit.
   */
  public static boolean isRefusalByServer(Throwable thrown) {
    return thrown instanceof SQLException
        && has("23 25 42 55 P0", stateClass((SQLException) thrown));
  }

  /**
   * Names an error for the log. A state is five letters or digits, so it cannot quote the
   * statement.
   */
  public static String describe(Throwable thrown) {
    String state = thrown instanceof SQLException ? ((SQLException) thrown).getSQLState() : null;
    boolean wellFormed =
        state != null && state.length() == 5 && state.chars().allMatch(Character::isLetterOrDigit);
    return wellFormed ? "SQLState " + state : thrown.getClass().getName();
  }

  static String stateClass(SQLException error) {
    String state = error.getSQLState();
    return state == null || state.length() < 2 ? "" : state.substring(0, 2);
  }
}

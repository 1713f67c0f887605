package dev.resilience.agent.protocols.sql;

import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.TimedOut;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientConnectionException;
import java.sql.SQLTransientException;
import org.jspecify.annotations.Nullable;

/**
 * Rejections and timeouts as transient SQL errors, with states that no pool takes for a broken
 * connection and that Spring and Hibernate translate well.
 */
public final class SqlFailures {
  private static final String REJECTED = "HY000";
  private static final String TIMED_OUT = "70100";

  private static final String LOST_CONNECTION = "08006";
  private static final String ABORTED = "40000";

  private SqlFailures() {}

  public static Throwable rejection(String message) {
    return new CallRejectedException(message);
  }

  public static Throwable timeout(String message, @Nullable Throwable cause) {
    SQLException timeout = new CallTimeoutException(message, cause);
    // If stopping it cost the connection, a pool above us learns so from the next exception.
    if (cause instanceof SQLException && SqlStates.stateClass((SQLException) cause).equals("08")) {
      timeout.setNextException((SQLException) cause);
    }
    return timeout;
  }

  /** Makes the error for a commit, or further work, in a transaction that a stop has aborted. */
  public static SQLException aborted() {
    return new SQLTransactionRollbackException(
        "resilience: a timeout has aborted this transaction, so it can only be rolled back",
        ABORTED);
  }

  /**
   * Makes the error for a question that only a connection which a stop has closed could have
   * answered.
   */
  public static SQLException lostWithConnection() {
    return new SQLException(
        "resilience: a timeout has closed the connection that knew the answer", REJECTED);
  }

  private static final class CallRejectedException extends SQLTransientConnectionException
      implements Rejected {
    private static final long serialVersionUID = 1;

    CallRejectedException(String message) {
      super(message, REJECTED);
    }

    private Object writeReplace() {
      return new SQLTransientConnectionException(getMessage(), REJECTED);
    }
  }

  /**
   * HikariCP up to 6.0 evicts on an SQLTimeoutException, so this is none. Spring translates it by
   * its name.
   */
  private static final class CallTimeoutException extends SQLTransientException
      implements TimedOut {
    private static final long serialVersionUID = 1;

    CallTimeoutException(String message, @Nullable Throwable cause) {
      super(message, TIMED_OUT, cause);
    }

    private Object writeReplace() {
      return new SQLTimeoutException(getMessage(), TIMED_OUT);
    }
  }

  /**
   * Makes an injected exception of a class that is judged by its SQLState, and with none would pass
   * for a healthy answer. Returns null for any other class.
   */
  public static @Nullable Throwable injected(Class<? extends Throwable> type, String message)
      throws ReflectiveOperationException {
    return type.getName().matches("java\\.sql\\.SQL((Non)?Transient(Connection)?)?Exception")
        ? type.getConstructor(String.class, String.class).newInstance(message, LOST_CONNECTION)
        : null;
  }
}

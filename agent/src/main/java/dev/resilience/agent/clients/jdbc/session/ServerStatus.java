package dev.resilience.agent.clients.jdbc.session;

import dev.resilience.agent.weave.Fields;
import org.jspecify.annotations.Nullable;

/**
 * Whether a transaction is open, as the server said with its last answer. It covers what no reading
 * of the SQL can, such as a procedure that begins one. Asking sends nothing.
 */
public final class ServerStatus {
  private static final int MARIADB_IN_TRANSACTION = 1;

  /**
   * Each row is a driver's package, and the getters that lead from its connection to the status.
   */
  private static final String[][] GETTERS = {
    {"org.postgresql.", "getTransactionState"},
    {"org.mariadb.", "getContext", "getServerStatus"},
    {"com.mysql.", "getSession", "getServerSession", "inTransactionOnServer"}
  };

  private ServerStatus() {}

  /** Null if the driver does not tell. Valid only after a statement that succeeded. */
  public static @Nullable Boolean inTransaction(Session session) {
    Object status = read(session.physical());
    if (status instanceof Enum) {
      return !((Enum<?>) status).name().equals("IDLE");
    }
    if (status instanceof Integer) {
      return ((Integer) status & MARIADB_IN_TRANSACTION) != 0;
    }
    return status instanceof Boolean ? (Boolean) status : null;
  }

  /** Whether PostgreSQL says that the transaction is open, and that no error has aborted it. */
  static boolean isInSoundTransaction(Session session) {
    Object status = read(session.physical());
    return status instanceof Enum && ((Enum<?>) status).name().equals("OPEN");
  }

  private static @Nullable Object read(@Nullable Object physical) {
    for (String[] driver : GETTERS) {
      if (physical != null && physical.getClass().getName().startsWith(driver[0])) {
        Object value = physical;
        for (int i = 1; i < driver.length; i++) {
          value = Fields.get(value, driver[i]);
        }
        return value;
      }
    }
    return null;
  }
}

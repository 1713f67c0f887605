package dev.resilience.agent.clients.jdbc.session;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.sql.Dialect;
import dev.resilience.agent.weave.Adapter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Finds the driver's own connection behind a handle. It calls {@code getHoldability}, which every
 * wrapper and dynamic proxy passes on and no driver sends to the server. That method is woven, and
 * the last connection that the call reaches is the physical one.
 */
public final class PhysicalConnections implements Adapter {

  /** Holds the last connection reached while its thread searches, and null at other times. */
  private static final ThreadLocal<@Nullable Object[]> REACHED =
      ThreadLocal.withInitial(() -> new Object[1]);

  @Override
  public boolean wantsArguments() {
    return false;
  }

  /** Is called as {@code getHoldability} is entered. */
  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object connection, @Nullable Object @Nullable [] arguments) {
    @Nullable Object[] reached = REACHED.get();
    if (reached[0] == null || !(connection instanceof Connection)) {
      return null;
    }
    reached[0] = connection;
    Session known = Session.ifPhysical(connection);
    // A closed connection would throw, and the pools above it would act on that.
    return known != null && known.dialect != Dialect.OTHER && known.isClosed()
        ? Skipped.returning(ResultSet.CLOSE_CURSORS_AT_COMMIT)
        : null;
  }

  /**
   * Null if the handle is closed, and no longer leads to a connection that is known. It must not be
   * called among the agent's own calls, where a woven method cannot get its first adapter.
   */
  static @Nullable Connection behind(Connection handle) {
    @Nullable Object[] reached = REACHED.get();
    if (reached[0] != null) {
      return null; // A wrapper is closing itself in answer to the search, as DBCP's may.
    }
    reached[0] = handle;
    try {
      handle.getHoldability();
      return (Connection) reached[0];
    } catch (SQLException | RuntimeException | AbstractMethodError closedOrUnsupported) {
      Connection last = (Connection) reached[0];
      return last != null && (Session.ifPhysical(last) != null || !isClosed(last)) ? last : null;
    } finally {
      reached[0] = null;
    }
  }

  public static boolean isClosed(Connection connection) {
    try {
      return connection.isClosed();
    } catch (SQLException | RuntimeException broken) {
      return true;
    }
  }
}

package dev.resilience.agent.clients.jdbc.connection;

import dev.resilience.agent.weave.Adapter;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Finds the driver's own connection behind a handle. It calls {@code getHoldability}, which every
 * wrapper and dynamic proxy passes on and no driver sends to the server. That method is woven, and
 * the last connection that the call reaches is the physical one.
 */
public final class PhysicalConnections {
  public static final String MARKER_METHOD = "getHoldability()";

  /** Holds the last connection reached while its thread searches, and null at other times. */
  private static final ThreadLocal<@Nullable Object[]> REACHED =
      ThreadLocal.withInitial(() -> new Object[1]);

  private PhysicalConnections() {}

  /** The adapter for {@link #MARKER_METHOD}. */
  public static Adapter marker() {
    return (connection, arguments) -> {
      @Nullable Object[] reached = REACHED.get();
      if (reached[0] != null && connection instanceof Connection) {
        reached[0] = connection;
      }
      return null;
    };
  }

  /**
   * Null if the handle is closed, and no longer leads to a connection that is known. It must not be
   * called among the agent's own calls, where a woven method cannot get its first adapter.
   */
  static @Nullable Connection behind(Connection handle) {
    @Nullable Object[] reached = REACHED.get();
    Object outerSearch = reached[0];
    reached[0] = handle;
    try {
      handle.getHoldability();
      return (Connection) reached[0];
    } catch (SQLException | RuntimeException | AbstractMethodError closedOrUnsupported) {
      Connection last = (Connection) reached[0];
      return last != null && (Session.ifPhysical(last) != null || !isClosed(last)) ? last : null;
    } finally {
      reached[0] = outerSearch;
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

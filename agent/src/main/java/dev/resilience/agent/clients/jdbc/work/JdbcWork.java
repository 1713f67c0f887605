package dev.resilience.agent.clients.jdbc.work;

import dev.resilience.agent.clients.jdbc.session.Session;

/** Marks all that is under way inside JDBC, so that what it calls is not guarded again. */
public interface JdbcWork {
  default boolean wasCancelledByTimeout() {
    return false;
  }

  /** Whether a pool or a driver does the work for its own ends. */
  default boolean isMaintenance() {
    return false;
  }

  /** Whether the work is a statement or a fetch on this connection. */
  default boolean runsOn(Session session) {
    return false;
  }
}

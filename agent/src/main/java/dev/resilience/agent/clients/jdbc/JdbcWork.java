package dev.resilience.agent.clients.jdbc;

/** Marks all that is under way inside JDBC, so that what it calls is not guarded again. */
interface JdbcWork {
  default boolean wasCancelledByTimeout() {
    return false;
  }
}

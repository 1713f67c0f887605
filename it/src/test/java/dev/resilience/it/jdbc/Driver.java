package dev.resilience.it.jdbc;

import java.util.List;

/** A driver, and the SQL that differs between them. */
enum Driver {
  POSTGRESQL("select 1 from pg_sleep(%s)", "select pg_backend_pid()"),
  MARIADB("select sleep(%s)", "select connection_id()"),
  /** MySQL's driver, on the MariaDB server. */
  MYSQL("select sleep(%s)", "select connection_id()"),
  /** On a file. */
  H2(
      "select sum(rand()) from system_range(1, %s000000000)",
      "select max(session_start) from information_schema.sessions"),
  SQLITE(
      "with recursive r(n) as (select 1 union all select n + 1 from r where n < %s000000000)"
          + " select count(*) from r",
      "select total_changes()");

  static final List<Driver> ON_SERVERS = List.of(POSTGRESQL, MARIADB, MYSQL);

  /** A query whose answer differs on another connection, once this one has written. */
  final String connectionId;

  private final String sleep;

  Driver(String sleep, String connectionId) {
    this.sleep = sleep;
    this.connectionId = connectionId;
  }

  /** A query that outlasts any test. */
  String endless() {
    return sleeping("600");
  }

  String sleeping(String seconds) {
    return sleep.formatted(seconds);
  }
}

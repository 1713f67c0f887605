package dev.resilience.it.hunt.servers;

import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.MariaDb;
import dev.resilience.it.harness.Postgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import legacy.hunt.model.Setup.Database;

/** PostgreSQL, MariaDB and H2, which all runs share. Each run has rows of its own in two tables. */
public final class Databases implements AutoCloseable {
  private static final String NAME = "hunt";

  private final Postgres postgres = Postgres.start();
  private final MariaDb mariaDb = MariaDb.start();
  private final H2 h2 = H2.start();

  /** The hunt's own connections, which pass no agent and no faulty link. Guarded by this. */
  private final Map<Database, Connection> connections = new EnumMap<>(Database.class);

  public Databases() throws SQLException {
    postgres.createDatabase(NAME);
    mariaDb.createDatabase(NAME);
    for (Database database : Database.values()) {
      connections.put(database, DriverManager.getConnection(url(database, port(database))));
      execute(
          database,
          "create table entries (run int, step int, nonce bigint, execution int,"
              + " primary key (run, step, nonce))");
      execute(
          database,
          "create table accounts (run int, account int, balance int, primary key (run, account))");
    }
    execute(Database.H2, "create alias sleep for 'java.lang.Thread.sleep(long)'");
    // With gap locks, one run's rows could hold up another's.
    execute(Database.MARIADB, "set global transaction isolation level read committed");
    execute(Database.MARIADB, "set global innodb_flush_log_at_trx_commit = 0");
    execute(Database.MARIADB, "set global max_connect_errors = 1000000000, connect_timeout = 600");
  }

  int port(Database database) {
    return switch (database) {
      case POSTGRESQL -> postgres.port();
      case MARIADB -> mariaDb.port();
      case H2 -> h2.port();
    };
  }

  /** A wait for a lock ends after 3 s, so that a lock which was never released stops no thread. */
  String url(Database database, int port) {
    return switch (database) {
      case POSTGRESQL ->
          postgres.url(NAME, port) + "&sslmode=disable&options=-c%20lock_timeout=3000";
      case MARIADB -> mariaDb.url(NAME, port) + "&sessionVariables=innodb_lock_wait_timeout=3";
      case H2 ->
          h2.url(NAME).replace(":" + h2.port() + "/", ":" + port + "/") + ";LOCK_TIMEOUT=3000";
    };
  }

  synchronized void execute(Database database, String sql) throws SQLException {
    try (Statement statement = connections.get(database).createStatement()) {
      statement.execute(sql);
    }
  }

  /** One query reads them all, so it sees all of a transaction or none of it. */
  synchronized List<Origin> entries(Database database, int run) throws SQLException {
    List<Origin> entries = new ArrayList<>();
    try (Statement statement = connections.get(database).createStatement();
        ResultSet rows =
            statement.executeQuery("select step, execution from entries where run = " + run)) {
      while (rows.next()) {
        entries.add(new Origin(rows.getInt(1), rows.getInt(2)));
      }
    }
    return entries;
  }

  synchronized boolean isLocked(Database database, int run) throws SQLException {
    String query =
        database == Database.POSTGRESQL
            ? "select count(*) from pg_locks where locktype = 'advisory' and objid = " + run
            : "select count(is_used_lock('run" + run + "'))";
    try (Statement statement = connections.get(database).createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      return rows.next() && rows.getInt(1) > 0;
    }
  }

  @Override
  public synchronized void close() throws SQLException {
    try (postgres;
        mariaDb;
        h2) {
      for (Connection connection : connections.values()) {
        connection.close();
      }
    }
  }
}

package dev.resilience.it.harness;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * H2 in server mode, inside the test's JVM. The test reads and writes its in-memory databases
 * directly, past any agent or {@link Relay}. The application needs the library set "h2".
 */
public final class H2 implements AutoCloseable {
  private final org.h2.tools.Server server =
      Io.get(() -> org.h2.tools.Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start());

  /** Each database lives as long as its connection here. Names are shared by the whole JVM. */
  private final Map<String, Connection> databases = new ConcurrentHashMap<>();

  private H2() {}

  public static H2 start() {
    return new H2();
  }

  public int port() {
    return server.getPort();
  }

  /** The URL of this database, which is created on first use. It has no user and no password. */
  public String url(String database) {
    return url(database, port());
  }

  public String url(String database, Relay through) {
    return url(database, through.port());
  }

  public void execute(String database, String sql) {
    Io.run(
        () -> {
          try (Statement statement = connection(database).createStatement()) {
            statement.execute(sql);
          }
        });
  }

  /** The first column of the query's first row. */
  public long number(String database, String query) {
    return Io.get(
        () -> {
          try (Statement statement = connection(database).createStatement();
              ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
          }
        });
  }

  @Override
  public void close() {
    server.stop();
    databases.values().forEach(connection -> Io.run(connection::close));
  }

  private String url(String database, int port) {
    connection(database);
    return "jdbc:h2:tcp://127.0.0.1:" + port + "/mem:" + database;
  }

  private Connection connection(String database) {
    return databases.computeIfAbsent(
        database, name -> Io.get(() -> DriverManager.getConnection("jdbc:h2:mem:" + name)));
  }
}

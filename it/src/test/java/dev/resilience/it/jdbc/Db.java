package dev.resilience.it.jdbc;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Running;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import legacy.jdbc.Pools;
import legacy.jdbc.Pools.Kind;
import legacy.jdbc.Steps;
import legacy.jdbc.Work;
import org.jspecify.annotations.Nullable;

/**
 * One test's database, which has a table ledger(entry, amount), and the application that uses it.
 */
final class Db {
  final Driver driver;
  final String name;
  final String url;
  private final App app;
  private final String directUrl;
  private final @Nullable Relay relay;

  Db(App app, Driver driver, String name, String url, String directUrl, @Nullable Relay relay) {
    this.app = app;
    this.driver = driver;
    this.name = name;
    this.url = url;
    this.directUrl = directUrl;
    this.relay = relay;
  }

  /** What the application reaches the server through. */
  Relay relay() {
    return Objects.requireNonNull(relay);
  }

  Db pooled(Kind kind, int size) {
    app.call(Pools.class, "open", url, kind, size).value();
    return this;
  }

  /** Has the application keep a connection. */
  Db keep(boolean autoCommit) {
    work("keep", autoCommit).value();
    return this;
  }

  /** Calls a method of {@link Work} whose first parameter is the URL. */
  Outcome work(String method, Object... arguments) {
    return start(method, arguments).await();
  }

  Running start(String method, Object... arguments) {
    return app.start(
        Work.class, method, Stream.concat(Stream.of(url), Arrays.stream(arguments)).toArray());
  }

  Outcome query(String thread, String sql) {
    return app.call(Work.class, "query", thread, url, sql);
  }

  Outcome queryKept(String thread, String sql) {
    return app.call(Work.class, "queryKept", thread, url, sql);
  }

  /** Has the application take these {@link Steps}, and gives the outcome of each. */
  List<String> steps(String... steps) {
    return startSteps(steps).await().texts();
  }

  Running startSteps(String... steps) {
    return app.start(Steps.class, "run", url, List.of(steps));
  }

  /** The same database under another URL, for which the application has another connection. */
  Db at(String otherUrl) {
    return new Db(app, driver, name, otherUrl, directUrl, relay);
  }

  /** The log's lines about this database. */
  List<String> logged(String text) {
    return app.logLines(name + ")", text);
  }

  /** A connection of the test's own, to a server. */
  Connection connect() throws SQLException {
    return DriverManager.getConnection(directUrl);
  }

  /** Runs it past the agent, and gives the first column of any rows. */
  List<String> direct(String sql) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      List<String> values = new ArrayList<>();
      if (statement.execute(sql)) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          values.add(rows.getString(1));
        }
      }
      return values;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void close() {
    if (relay != null) {
      relay.close();
    }
    work("giveBack");
    app.call(Pools.class, "close", url);
  }

  @Override
  public String toString() {
    return driver + " " + name;
  }
}

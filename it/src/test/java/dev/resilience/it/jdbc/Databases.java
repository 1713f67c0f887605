package dev.resilience.it.jdbc;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.DatabaseServer;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.MariaDb;
import dev.resilience.it.harness.Postgres;
import dev.resilience.it.harness.Relay;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import legacy.jdbc.Pools.Kind;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.provider.Arguments;

/** A PostgreSQL and a MariaDB server, on which each test has databases of its own. */
final class Databases implements AutoCloseable {
  private static final String LEDGER = "create table ledger (entry int, amount int)";

  private final Postgres postgres = Postgres.start();
  private final MariaDb mariaDb = MariaDb.start();
  private final List<Db> inUse = new ArrayList<>();
  private int count;

  /** An application with every driver and pool, but for HikariCP, which is named. */
  static Launch application(String rules, String hikari) {
    return App.withRules(rules)
        .jars("jdbc-drivers", "h2", "jdbc-pools", hikari)
        // The libraries' own lines on standard error would pass for the JVM's warnings.
        .file("logging.properties", "")
        .flags(
            "-Djava.util.logging.config.file=logging.properties", "-Dmariadb.logging.disable=true");
  }

  static Stream<Arguments> eachPoolWith(List<Driver> drivers) {
    return drivers.stream()
        .flatMap(driver -> Stream.of(Kind.values()).map(kind -> Arguments.of(driver, kind)));
  }

  DatabaseServer server(Driver driver) {
    return driver == Driver.POSTGRESQL ? postgres : mariaDb;
  }

  /** Rules pick it by the start of its name. */
  Db create(App app, Driver driver, String prefix) {
    String name = prefix + "_" + ++count;
    if (Driver.ON_SERVERS.contains(driver)) {
      return onServer(app, driver, name, null);
    }
    String url =
        (driver == Driver.H2 ? "jdbc:h2:file:" : "jdbc:sqlite:") + app.folder().resolve(name);
    Db db = new Db(app, driver, name, url, url, null);
    inUse.add(db);
    db.query("set-up", LEDGER).value();
    return db;
  }

  Db createBehindRelay(App app, Driver driver, String prefix) {
    return onServer(app, driver, prefix + "_" + ++count, Relay.to(server(driver).port()));
  }

  private Db onServer(App app, Driver driver, String name, @Nullable Relay relay) {
    DatabaseServer server = server(driver);
    server.createDatabase(name);
    String url = server.url(name, relay == null ? server.port() : relay.port());
    url = driver == Driver.MYSQL ? url.replace("jdbc:mariadb:", "jdbc:mysql:") : url;
    url += driver == Driver.POSTGRESQL ? "" : "&allowMultiQueries=true";
    // MariaDB's driver 4 wants TLS unless told so. Tests give this URL to MySQL's driver too, which
    // takes only this spelling.
    url += driver == Driver.MARIADB ? "&sslMode=DISABLED" : "";
    Db db = new Db(app, driver, name, url, server.url(name), relay);
    inUse.add(db);
    db.direct(LEDGER);
    return db;
  }

  /** Closes the last test's pools and relays. */
  void tidy() {
    inUse.forEach(Db::close);
    inUse.clear();
  }

  @Override
  public void close() {
    postgres.close();
    mariaDb.close();
  }
}

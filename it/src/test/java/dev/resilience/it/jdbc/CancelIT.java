package dev.resilience.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Postgres;
import dev.resilience.it.harness.Running;
import java.sql.SQLException;
import legacy.jdbc.Impatient;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** PostgreSQL gives the same error whoever cancels, and one failure opens these breakers. */
class CancelIT {
  private static final String ASLEEP =
      " from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()";

  @AutoClose static Postgres server;
  @AutoClose static App app;

  @BeforeAll
  static void start() {
    server = Postgres.start();
    app =
        App.withRules(
                "rules: [{name: db, jdbc: '*', circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}}]")
            .jars("jdbc-drivers")
            .start();
  }

  @ParameterizedTest
  @CsvSource({"cancel, true", "cancel, false", "close, true", "close, false"})
  void aQueryThatTheApplicationGivesUpIsNoFailure(String how, boolean prepared) {
    Db db = create(how + "_" + prepared);
    Running query = startSleeping(db, prepared);

    app.call(Impatient.class, how).value();

    query.await().thrown(SQLException.class);
    assertThat(db.query("next", "select 7").text()).isEqualTo("7");
  }

  @ParameterizedTest
  @CsvSource({"cancel", "close"})
  void norIsOneThatTheStatementsMakerGivesUpWhileAnotherThreadRunsIt(String how) {
    Db db = create("maker_" + how);
    Running query = app.start(Impatient.class, "handOver", db.url, db.driver.endless(), how);
    awaitSleeping(db);

    query.interrupt();

    query.await().thrown(SQLException.class);
    assertThat(db.query("next", "select 7").text()).isEqualTo("7");
  }

  @Test
  void oneThatTheServerCancelsIs() {
    Db db = create("server");
    Running query = startSleeping(db, true);

    db.direct("select pg_cancel_backend(pid)" + ASLEEP);

    query.await().thrown(SQLException.class);
    assertThat(db.query("next", "select 7").rejected()).isTrue();
  }

  private static Db create(String name) {
    server.createDatabase(name);
    return new Db(app, Driver.POSTGRESQL, name, server.url(name), server.url(name), null);
  }

  private static Running startSleeping(Db db, boolean prepared) {
    Running query = app.start(Impatient.class, "query", db.url, db.driver.endless(), prepared);
    awaitSleeping(db);
    return query;
  }

  private static void awaitSleeping(Db db) {
    Eventually.until("the query runs", () -> !db.direct("select pid" + ASLEEP).isEmpty());
  }
}

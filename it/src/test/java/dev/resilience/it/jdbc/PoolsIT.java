package dev.resilience.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Running;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.stream.Stream;
import legacy.jdbc.Pools;
import legacy.jdbc.Pools.Kind;
import legacy.jdbc.Work;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a rule does to a pool, and what it leaves alone. */
class PoolsIT {
  private static final String RULES =
      """
      rules:
        - name: shadow
          jdbc: "*/shadow*"
          mode: shadow
          circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}
          bulkhead: {maxConcurrentCalls: 1}
          timeout: 10ms
          idleTimeout: 10ms
        - {name: hurried, jdbc: "*/empty*", when: {thread: hurried}, timeout: 200ms}
        - {name: empty, jdbc: "*/empty*", bulkhead: {maxConcurrentCalls: 2}}
        - name: counting
          jdbc: ["*/counting*", "jdbc:h2:", "jdbc:sqlite:"]
          circuitBreaker: {slidingWindowSize: 3, failureRateThreshold: 100%, waitDurationInOpenState: 1h}
          recordExceptions: [java.sql.SQLException]
        - name: defaults
          jdbc: "*/defaults*"
          circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}
      """;
  private static final String FAILING = "select * from missing";

  @AutoClose static Databases databases;
  @AutoClose static App app;

  @BeforeAll
  static void start() {
    databases = new Databases();
    app =
        Databases.application(RULES, "hikari6")
            .flags("-Dcom.zaxxer.hikari.aliveBypassWindowMs=-1") // Tests at every borrow.
            .start();
  }

  @AfterEach
  void tidy() {
    databases.tidy();
  }

  static Stream<Arguments> driversAndPools() {
    return Databases.eachPoolWith(List.of(Driver.values()));
  }

  /** Were a test query counted as a success, three failures would never come in a row. */
  @ParameterizedTest
  @MethodSource("driversAndPools")
  void aStatementCountsOnceAndATestQueryNever(Driver driver, Kind kind) {
    Db db = databases.create(app, driver, "counting").pooled(kind, 1);
    app.call(Pools.class, "testWith", db.url, "select 1").value();

    assertThat(Stream.generate(() -> db.query("any", FAILING).rejected()).limit(4))
        .containsExactly(false, false, false, true);
  }

  @ParameterizedTest
  @EnumSource(names = {"DBCP", "TOMCAT", "C3P0"})
  void anOpenBreakerDoesNotRejectTheTestOfAReturnedConnection(Kind kind) {
    Db db = databases.createBehindRelay(app, Driver.POSTGRESQL, "counting").pooled(kind, 1);
    db.direct("create sequence tests");
    app.call(Pools.class, "testWith", db.url, "select nextval('tests')").value();
    db.keep(true);
    Eventually.until("the breaker opens", () -> db.queryKept("any", FAILING).rejected());
    List<String> before = db.direct("select last_value from tests");

    int opened = db.relay().acceptedConnections();

    db.work("giveBack").value();

    Eventually.until(
        "the pool has tested", () -> !db.direct("select last_value from tests").equals(before));
    assertThat(db.relay().acceptedConnections()).isEqualTo(opened);
    assertThat(db.relay().openConnections()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void threadsThatWaitOnAnEmptyPoolAreBoundedAndStarveNoOne(Kind kind) {
    Db db = databases.create(app, Driver.POSTGRESQL, "empty").pooled(kind, 1).keep(true);

    List<Running> calls = app.startMany(6, Work.class, "query", "any", db.url, "select 1");
    Eventually.until("four have ended", () -> calls.stream().filter(Running::isDone).count() == 4);
    assertThat(db.queryKept("any", "select 7").text()).isEqualTo("7");
    db.work("giveBack").value();

    assertThat(calls.stream().map(Running::await).filter(outcome -> !outcome.returned()))
        .hasSize(4)
        .allMatch(outcome -> outcome.thrown().message().contains("2 threads waiting"));
  }

  @ParameterizedTest
  @EnumSource
  void theWaitOnAnEmptyPoolTimesOut(Kind kind) {
    Db db = databases.create(app, Driver.POSTGRESQL, "empty").pooled(kind, 1).keep(true);

    Outcome outcome = db.query("hurried", "select 1");

    assertThat(outcome.thrown(SQLTransientException.class).sqlState()).isEqualTo("70100");
    assertThat(outcome.leftInterrupted()).isFalse();
    db.work("giveBack").value();
    assertThat(db.query("any", "select 7").text()).isEqualTo("7");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void theApplicationsOwnErrorsTripNothing(Driver driver) {
    Db db = databases.create(app, driver, "defaults").keep(true);
    db.direct("create table once (id int primary key)");
    String raise =
        driver == Driver.POSTGRESQL ? "do $$ begin raise 'no'; end $$" : "signal sqlstate '45000'";

    for (String sql : List.of(FAILING, "selekt", "insert into once values (1), (1)", raise)) {
      db.queryKept("any", sql).thrown(SQLException.class);
      assertThat(db.queryKept("any", "select 7").text()).isEqualTo("7");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aShadowRuleStopsAndRejectsNothing(Kind kind) {
    Db db = databases.create(app, Driver.POSTGRESQL, "shadow").pooled(kind, 3);

    assertThat(app.startMany(3, Work.class, "query", "any", db.url, db.driver.sleeping("0.2")))
        .allMatch(call -> call.await().returned());
    app.awaitLog(db.name + ")", "-> OPEN", "shadow");
    assertThat(db.query("any", "select 7").text()).isEqualTo("7");
  }

  @Test
  void aShadowRuleDoesNotMendAPoolEither() {
    Db db = databases.createBehindRelay(app, Driver.POSTGRESQL, "shadow").pooled(Kind.TOMCAT, 1);
    db.query("any", "select 1").value();
    db.relay().resetConnections();

    assertThat(Stream.generate(() -> db.query("any", "select 1").thrown().sqlState()).limit(3))
        .containsExactly("08006", "08003", "08003");
  }
}

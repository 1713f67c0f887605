package dev.resilience.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Running;
import java.sql.Connection;
import java.sql.SQLTransientException;
import java.util.ArrayList;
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

/** Only the calls on a thread that a rule names have a timeout, so setting up never meets one. */
class TimeoutIT {
  private static final String RULES =
      """
      rules:
        - {name: hurried, jdbc: "*", when: {thread: hurried}, timeout: 300ms}
        - {name: racing, jdbc: "*", when: {thread: racing}, timeout: 20ms}
        - {name: idle, jdbc: "*/idle*", idleTimeout: 500ms}
        - {name: report, method: [legacy.jdbc.Work.report, legacy.jdbc.Work.rehearse], timeout: 300ms}
      """;
  private static final String INSERT = "insert into ledger values (1, 0)";

  @AutoClose static Databases databases;
  @AutoClose static App app;

  @BeforeAll
  static void start() {
    databases = new Databases();
    app = Databases.application(RULES, "hikari4").start();
  }

  @AfterEach
  void tidy() {
    databases.tidy();
  }

  @ParameterizedTest
  @MethodSource
  void aSlowQueryIsCancelledAndItsConnectionStaysUsable(Driver driver, Kind kind) {
    Db db = databases.create(app, driver, "slow").pooled(kind, 1);

    untilACancelIsInTime(
        () -> {
          db.query("patient", INSERT).value();
          String id = db.query("patient", driver.connectionId).text();
          assertTimedOut(db.query("hurried", driver.endless()));
          // A connection runs one statement at a time, so its answer shows that the last has ended.
          assertThat(db.query("patient", driver.connectionId).text()).isEqualTo(id);
        });
  }

  static Stream<Arguments> aSlowQueryIsCancelledAndItsConnectionStaysUsable() {
    return Databases.eachPoolWith(List.of(Driver.values()));
  }

  @Test
  void c3p0MayTakeItsTimeToTestAConnectionAfterACancel() {
    Driver driver = Driver.POSTGRESQL;
    Db db = databases.create(app, driver, "tested").pooled(Kind.C3P0, 1);
    app.call(Pools.class, "testWith", db.url, driver.sleeping("0.2")).value();

    untilACancelIsInTime(
        () -> {
          db.work("giveBack");
          String id = db.keep(true).queryKept("patient", driver.connectionId).text();
          assertTimedOut(db.queryKept("hurried", driver.endless()));
          assertThat(db.queryKept("patient", driver.connectionId).text()).isEqualTo(id);
        });
  }

  @ParameterizedTest
  @EnumSource
  void aMethodsTimeoutCancelsTheQueryThatItIsIn(Driver driver) {
    Db db = databases.create(app, driver, "method");

    untilACancelIsInTime(
        () -> {
          db.keep(true);
          assertTimedOut(db.work("report", driver.endless()));
          assertThat(db.queryKept("patient", "select 7").text()).isEqualTo("7");
        });
  }

  @ParameterizedTest
  @EnumSource
  void finallyCanRollBack(Driver driver) {
    Db db = databases.create(app, driver, "rollback").pooled(Kind.HIKARI, 1);

    untilACancelIsInTime(
        () -> {
          db.work("giveBack");
          db.keep(false);
          assertTimedOut(
              app.call(Work.class, "tryOut", "hurried", db.url, INSERT, driver.endless()));
          assertThat(db.queryKept("patient", "select count(*) from ledger").text()).isEqualTo("0");
          assertTimedOut(db.work("rehearse", INSERT, driver.endless()));
          assertThat(db.queryKept("patient", "select count(*) from ledger").text()).isEqualTo("0");
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aSilentServerIsGivenUpAndEveryPoolReplacesTheConnection(Driver driver) {
    assertGivenUpAndReplaced(
        Stream.of(Kind.values())
            .map(kind -> databases.createBehindRelay(app, driver, "silent").pooled(kind, 1))
            .toList());
  }

  @Test
  void soIsASilentH2ServerWhoseErrorsNoPoolKnows() {
    try (H2 h2 = H2.start()) {
      List<Db> all = new ArrayList<>();
      for (Kind kind : Kind.values()) {
        Relay relay = Relay.to(h2.port());
        String url = h2.url("silent" + kind, relay);
        all.add(new Db(app, Driver.H2, kind.name(), url, url, relay).pooled(kind, 1));
      }
      assertGivenUpAndReplaced(all);
      all.forEach(Db::close);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void connectingToASilentServerTimesOut(Driver driver) {
    Db db = databases.createBehindRelay(app, driver, "connect");
    db.relay().silence();

    assertTimedOut(db.query("hurried", "select 1"));
    assertTimedOut(db.pooled(Kind.DBCP, 1).query("hurried", "select 1"));
  }

  @Test
  void aLoginOnTheDriversOwnThreadTimesOutToo() {
    Db db = databases.createBehindRelay(app, Driver.POSTGRESQL, "login");
    db.relay().silence();
    String url = db.url + "&loginTimeout=600&sslmode=disable";

    assertTimedOut(app.call(Work.class, "query", "hurried", url, "select 1"));
  }

  /** PostgreSQL's cancel needs no answer from the server, so it can be under way for any time. */
  @ParameterizedTest
  @EnumSource
  void aCancelThatArrivesLateDoesNotHitTheNextStatement(Kind kind) throws Exception {
    Db db = databases.createBehindRelay(app, Driver.POSTGRESQL, "late").pooled(kind, 1).keep(true);
    Deadlock.createAccounts(db);
    Gate cancel = new Gate();
    db.relay().delayNextConnection(cancel);
    try (Connection holder = db.connect()) {
      holder.setAutoCommit(false);
      Deadlock.run(holder, "lock table account");
      Running late = app.start(Work.class, "queryKept", "hurried", db.url, Deadlock.UPDATE);
      Eventually.until("the cancel is sent", () -> db.relay().acceptedConnections() == 2);
      holder.rollback();
      late.await();
      db.work("giveBack");

      Deadlock.run(holder, "lock table account");
      Running next = app.start(Work.class, "query", "patient", db.url, Deadlock.UPDATE);
      Deadlock.awaitWaiting(db, 1);
      cancel.open();
      Eventually.until("the cancel has arrived", () -> db.relay().openConnections() == 1);
      holder.rollback();

      assertThat(next.await().number()).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aCancelThatRacesTheAnswerDoesNotHitTheNextStatement(Driver driver) {
    Db db = databases.create(app, driver, "race").pooled(Kind.HIKARI, 1);
    String uninterrupted = db.query("patient", driver.sleeping("0")).text();

    for (int millis = 18; millis < 30; millis++) {
      db.keep(true).queryKept("racing", driver.sleeping("0.0" + millis));
      db.work("giveBack");
      assertThat(db.query("patient", driver.sleeping("0.03")).text()).isEqualTo(uninterrupted);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aFetchThatStallsIsStopped(Driver driver) {
    Db db = databases.create(app, driver, "idle");
    db.direct("insert into ledger values (1, 0), (2, 0), (3, 0), (4, 600)");
    // Rows so wide that the server sends each before it makes the next.
    String sleep = driver == Driver.POSTGRESQL ? "pg_sleep" : "sleep";
    String sql = "select repeat('x', 100000), " + sleep + "(amount) from ledger";

    assertStalled(app.call(Work.class, "countRows", "any", db.keep(false).url, sql));
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aCommitOrRollbackThatStallsIsStopped(Driver driver) {
    Db db = databases.createBehindRelay(app, driver, "idle").pooled(Kind.HIKARI, 1);
    for (String end : List.of("commit", "rollback")) {
      Eventually.until("a transaction is open", () -> begins(db));
      db.relay().silence();

      assertStalled(db.work(end));
      db.relay().resume();
    }
  }

  @Test
  void anH2FileSurvivesTimeoutsAmongItsWriters() {
    Db db = databases.create(app, Driver.H2, "file").keep(true);
    String writing = "insert into ledger select x, 0 from system_range(1, 1000000000)";

    int written = 0;
    for (int round = 0; round < 2; round++) {
      Running slow =
          round == 0
              ? db.start("report", writing)
              : app.start(Work.class, "queryKept", "hurried", db.url, writing);
      do {
        db.query("patient", INSERT).value();
        db.query("patient", "checkpoint sync").value();
        written++;
      } while (!slow.isDone());
      assertTimedOut(slow.await());
    }
    db.work("giveBack").value(); // The last connection, so the file is closed and read again.

    assertThat(db.query("patient", "select count(*) from ledger").number()).isEqualTo(written);
  }

  private static boolean begins(Db db) {
    db.work("giveBack");
    return db.work("keep", false).returned() && db.queryKept("any", INSERT).returned();
  }

  private static void assertGivenUpAndReplaced(List<Db> all) {
    all.forEach(db -> db.keep(true).queryKept("patient", "select 1").value());
    all.forEach(db -> db.relay().silence());

    all.stream()
        .map(db -> app.start(Work.class, "queryKept", "hurried", db.url, "select 1"))
        .toList()
        .forEach(call -> assertTimedOut(call.await()));

    for (Db db : all) {
      db.relay().resume();
      db.work("giveBack");
      assertThat(db.query("patient", "select 7").text()).as("%s", db).isEqualTo("7");
    }
  }

  /** On a busy machine a cancel may take so long that the connection is rightly given up. */
  private static void untilACancelIsInTime(Runnable assertions) {
    for (int triesLeft = 3; ; triesLeft--) {
      try {
        assertions.run();
        return;
      } catch (AssertionError e) {
        if (triesLeft == 0) {
          throw e;
        }
      }
    }
  }

  private static void assertTimedOut(Outcome outcome) {
    assertThat(outcome.thrown(SQLTransientException.class).sqlState()).isEqualTo("70100");
    assertThat(outcome.thrown().message()).contains("resilience", "timeout");
    assertThat(outcome.leftInterrupted()).isFalse();
  }

  private static void assertStalled(Outcome outcome) {
    assertTimedOut(outcome);
    assertThat(outcome.thrown().message()).contains("idle timeout of 500ms");
  }
}

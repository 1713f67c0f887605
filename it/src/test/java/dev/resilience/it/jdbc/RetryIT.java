package dev.resilience.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Running;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import legacy.jdbc.Pools.Kind;
import legacy.jdbc.Work;
import legacy.jdbc.Work.Way;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Which statements run again after a real deadlock, or a wait for a lock. */
class RetryIT {
  private static final String RULES =
      """
      rules:
        - {name: shadow, jdbc: "*/shadow*", mode: shadow, retry: {waitDuration: 1ms}}
        - {name: retry, jdbc: "*/retry*", retry: {waitDuration: 1ms, budget: false}}
        - name: listed
          jdbc: "*/listed*"
          retry: {waitDuration: 1ms, budget: false, retryExceptions: [java.sql.SQLException]}
        - name: embedded
          jdbc: ["jdbc:h2:", "jdbc:sqlite:"]
          retry: {maxAttempts: 2, waitDuration: 1s, jitter: none}
      """;

  enum Unsafe {
    TRANSACTION,
    TRANSACTION_BEGUN_IN_SQL,
    TRANSACTION_BEGUN_IN_A_BATCH,
    BATCH,
    STREAM,
    PROCEDURE,
    PROCEDURE_CALLED_IN_SQL,
    SCRIPT
  }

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

  static Stream<Arguments> serversAndPools() {
    return Databases.eachPoolWith(Driver.ON_SERVERS);
  }

  /** A sequence counts the attempts, since no rollback takes its values back. */
  @Test
  void aListedExceptionIsRetriedOnlyWhereTheServerHasUndoneTheStatement() {
    Db db = databases.create(app, Driver.POSTGRESQL, "listed").keep(true);
    db.direct("create sequence attempts; create table late (n int check (n >= 3))");
    String insert = "insert into late values (nextval('attempts'))";

    assertThat(db.steps(insert)).containsExactly("ok");
    assertThat(db.direct("select n from late")).containsExactly("3");

    // The driver complains that there are no rows only after the server has committed.
    app.call(Work.class, "countRows", "any", db.url, "insert into ledger values (1, 1)").thrown();
    assertThat(db.direct("select entry from ledger")).containsExactly("1");

    db.direct("alter sequence attempts restart");
    assertThat(db.steps("begin", insert, "rollback")).contains("!23514");
    assertThat(db.direct("select last_value from attempts")).containsExactly("1");
  }

  @Test
  void aListedExceptionRepeatsAQueryButNoWriteThatMayHaveLeftRows() {
    Db db = databases.create(app, Driver.MARIADB, "listed").keep(true);
    db.direct("create table once (id int unique) engine = MyISAM");

    String selects =
        "select variable_value from information_schema.session_status where variable_name = 'COM_SELECT'";
    int before = Integer.parseInt(db.steps(selects).get(0));

    List<String> outcomes =
        db.steps("insert into once values (null), (1), (1)", "select * from missing", selects);

    assertThat(outcomes).containsExactly("!23000", "!42S02", String.valueOf(before + 3 + 1));
    assertThat(db.direct("select count(*) from once")).containsExactly("2");
  }

  @ParameterizedTest
  @MethodSource("serversAndPools")
  void aDeadlockInAutoCommitIsRetriedAndAppliedOnce(Driver driver, Kind kind) throws Exception {
    Db db = accounts(driver, "retry").pooled(kind, 1).keep(true);
    db.work("send", Way.PLAIN, "begin").value();
    db.work("send", Way.PLAIN, "commit").value();

    Deadlock.against(db, () -> db.start("send", Way.PLAIN, Deadlock.UPDATE)).value();
    Deadlock.against(db, () -> db.start("send", Way.PREPARED, Deadlock.UPDATE)).value();

    assertThat(db.direct("select n from account")).containsExactly("2", "2", "2");
  }

  @ParameterizedTest
  @MethodSource
  void aDeadlockIsNotRetriedWhereThatCouldRepeatOrSplitWork(Driver driver, Kind kind, Unsafe unsafe)
      throws Exception {

    Db db = accounts(driver, "retry").pooled(kind, 1).keep(unsafe != Unsafe.TRANSACTION);
    db.direct(
        driver == Driver.POSTGRESQL
            ? "create procedure pay() language sql as '" + Deadlock.UPDATE + "'"
            : "create procedure pay() " + Deadlock.UPDATE);

    assertDeadlocked(db, Deadlock.against(db, () -> send(db, unsafe)));
  }

  static Stream<Arguments> aDeadlockIsNotRetriedWhereThatCouldRepeatOrSplitWork() {
    // Tomcat's pool hands out the driver's own statements, and DBCP wraps them.
    return Driver.ON_SERVERS.stream()
        .flatMap(
            driver ->
                Stream.of(Unsafe.values())
                    .flatMap(
                        unsafe ->
                            Stream.of(Kind.TOMCAT, Kind.DBCP)
                                .map(kind -> Arguments.of(driver, kind, unsafe))));
  }

  @Test
  void aShadowRuleRetriesNothing() throws Exception {
    Db db = accounts(Driver.POSTGRESQL, "shadow").keep(true);

    assertDeadlocked(db, Deadlock.against(db, () -> db.start("send", Way.PLAIN, Deadlock.UPDATE)));
  }

  @ParameterizedTest
  @CsvSource({"H2, set lock_timeout 1, 50200", "SQLITE, pragma busy_timeout = 1, 5"})
  void aLockedEmbeddedDatabaseIsTriedAgain(Driver driver, String impatient, int code) {
    Db holder = databases.create(app, driver, "locked");
    holder.query("any", "insert into ledger values (1, 0)").value();
    holder.keep(false).queryKept("any", "update ledger set amount = 1").value();
    holder.pooled(Kind.DBCP, 1).query("any", impatient).value();

    Outcome outcome = holder.query("any", "update ledger set amount = 2");

    assertThat(outcome.thrown().errorCode()).isEqualTo(code);
    assertThat(outcome.took()).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
  }

  private static Running send(Db db, Unsafe unsafe) {
    if (unsafe == Unsafe.TRANSACTION_BEGUN_IN_SQL) {
      db.work("send", Way.PLAIN, "start transaction").value();
    } else if (unsafe == Unsafe.TRANSACTION_BEGUN_IN_A_BATCH) {
      db.work("send", Way.BATCH, "begin").value();
    }
    return switch (unsafe) {
      case BATCH -> db.start("send", Way.BATCH, Deadlock.UPDATE);
      case STREAM -> db.start("send", Way.STREAM, Deadlock.UPDATE + ", note = ?");
      case PROCEDURE -> db.start("send", Way.CALLABLE, "call pay()");
      case PROCEDURE_CALLED_IN_SQL -> db.start("send", Way.PLAIN, "call pay()");
      case SCRIPT -> db.start("send", Way.PLAIN, Deadlock.UPDATE + "; select 1");
      default -> db.start("send", Way.PREPARED, Deadlock.UPDATE);
    };
  }

  private static void assertDeadlocked(Db db, Outcome outcome) {
    assertThat(outcome.thrown().sqlState())
        .isEqualTo(db.driver == Driver.POSTGRESQL ? "40P01" : "40001");
    assertThat(db.direct("select n from account")).containsOnly("0");
  }

  private static Db accounts(Driver driver, String prefix) {
    Db db = databases.create(app, driver, prefix);
    Deadlock.createAccounts(db);
    return db;
  }
}

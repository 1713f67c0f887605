package dev.resilience.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Running;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import legacy.jdbc.Jta;
import legacy.jdbc.OtherPools;
import legacy.jdbc.Pools.Kind;
import legacy.jdbc.Steps;
import legacy.jdbc.Unsent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No policy leaves a transaction, a lock, a schema or a pool worse off than it would be without the
 * agent. The groups of tests share their servers and one application.
 */
class NoHarmIT {
  private static final String RULES =
      """
      rules:
        - {name: refusing, jdbc: "*", except: "*/spared*", when: {thread: refused}, mode: forcedOpen}
        - {name: hurried, jdbc: "*", when: {thread: hurried}, timeout: 300ms}
        - {name: indexes, jdbc: "*", when: {thread: indexing, sql: "CREATE index*"}, timeout: 300ms}
        - {name: naps, jdbc: "*", when: {thread: migrating, sql: "*sleep(*"}, timeout: 300ms}
        - {name: connects, jdbc: "*", when: {thread: connecting}, timeout: 2s}
        - {name: reports, jdbc: "*", when: {sql: "*FROM report*"}, mode: forcedOpen}
        - {name: limited, jdbc: "*/permit*", bulkhead: {maxConcurrentCalls: 1}}
        - name: narrow
          jdbc: "*/narrow*"
          bulkhead: {maxConcurrentCalls: 1}
          circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}
          timeout: 2s
        - {name: retry, jdbc: "*/retry*", retry: {waitDuration: 1ms, budget: false}}
        - name: fallback
          method: [legacy.jdbc.Steps.withFallback, legacy.jdbc.Unsent.withFallback]
          fallback: [{value: fallback}]
        - name: again
          method: legacy.jdbc.Steps.withRetry
          retry: {maxAttempts: 2, waitDuration: 1ms, idempotent: true, budget: false}
        - {name: pooled, method: legacy.jdbc.Steps.threadName, bulkhead: {maxThreadPoolSize: 1}}
        - {name: timed, method: legacy.jdbc.Steps.withTimeout, timeout: 300ms}
      """;
  private static final String INSERT = "insert into ledger values (1, 0)";
  private static final String COUNT = "select count(*) from ledger";
  private static final String FAILED = "!08FAI";
  private static final String REJECTED = "!HY000";
  private static final String TIMED_OUT = "!70100";
  private static final String ABORTED = "!40000";

  @AutoClose static Databases databases;
  @AutoClose static App app;

  @BeforeAll
  static void start() {
    databases = new Databases();
    app =
        Databases.application(RULES, "hikari4")
            .jars("spring-jdbc5", "hibernate5")
            .libraries(
                "io.agroal:agroal-pool:2.5",
                "com.alibaba:druid:1.2.24",
                "org.flywaydb:flyway-core:7.15.0",
                "org.apache.geronimo.components:geronimo-transaction:3.1.5",
                "org.apache.activemq:activemq-broker:5.16.7",
                "org.apache.kafka:kafka-clients:2.8.2")
            .start();
  }

  @AfterEach
  void tidy() {
    databases.tidy();
  }

  private static Db open(Driver driver, String prefix) {
    return databases.create(app, driver, prefix).keep(true);
  }

  private static String last(List<String> outcomes) {
    return outcomes.get(outcomes.size() - 1);
  }

  @Nested
  class AMethodInItsCallersTransaction {
    @ParameterizedTest
    @EnumSource
    void getsNoFallbackAndNoRetryOnceItHasWritten(Kind kind) {
      Db db = databases.create(app, Driver.H2, "written").pooled(kind, 1).keep(false);
      app.call(Steps.class, "attempts");

      assertThat(db.steps("withFallback " + INSERT + " | fail", "withRetry " + INSERT + " | fail"))
          .containsExactly(FAILED, FAILED);
      assertThat(app.call(Steps.class, "attempts").number()).isEqualTo(1);
      assertThat(db.steps(COUNT)).containsExactly("2");
    }

    @Test
    void getsNoFallbackAfterAnyKindOfWork() {
      Db db = open(Driver.POSTGRESQL, "kinds");
      Deadlock.createAccounts(db);
      db.direct("create function pay() returns void language sql as '" + INSERT + "'");
      db.steps("manual()");

      for (String work :
          List.of(
              "select * from account for update",
              "select * into copied from account",
              "with gone as (delete from account returning id) select count(*) from gone",
              "select pay()",
              "select pay(), pg_advisory_unlock(7)",
              INSERT + "; select pg_advisory_unlock(7)",
              "batch() " + INSERT,
              "addBatch() " + INSERT,
              "elsewhere " + INSERT,
              "copy() copy ledger from stdin",
              "largeObject()",
              "updateRow() select * from account",
              "commit()",
              "rollback()")) {
        assertThat(db.steps("select 1", "withFallback " + work + " | fail", "rollback()"))
            .as(work)
            .containsExactly("1", FAILED, "ok");
      }
    }

    @Test
    void getsNoFallbackAfterAnErrorInACallThatIsNoStatement() throws SQLException {
      Db db = open(Driver.POSTGRESQL, "described");
      Deadlock.createAccounts(db);
      db.steps("manual()", INSERT, "set statement_timeout = 500");
      try (Connection holder = db.connect()) {
        holder.setAutoCommit(false);
        Deadlock.run(holder, "lock table account");

        assertThat(db.steps("withFallback describe() select * from account"))
            .containsExactly("!57014");
      }
    }

    @Test
    void getsNoFallbackAfterSettingAVariableWithAFunctionThatWrites() {
      Db db = open(Driver.MARIADB, "variable");
      db.direct("create function pay() returns int begin " + INSERT + "; return 1; end");
      assertThat(db.steps("manual()", COUNT, "withFallback set @a = pay() | fail"))
          .containsExactly("ok", "0", FAILED);
    }

    @Test
    void getsNoFallbackForAWriteThatWasRejected() {
      Db db = open(Driver.H2, "rejected");

      assertThat(db.steps("manual()", "refused: withFallback " + INSERT))
          .containsExactly("ok", REJECTED);
    }

    @Test
    void getsItsFallbackIfItOnlyReadOrHadATransactionOfItsOwn() {
      Db db = open(Driver.POSTGRESQL, "own");

      assertThat(
              db.steps(
                  "manual()",
                  "withFallback " + INSERT + " | rollback() | fail",
                  INSERT,
                  "withFallback " + COUNT + " | fail",
                  "commit()",
                  COUNT))
          .containsExactly("ok", "fallback", "ok", "fallback", "ok", "1");
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, !70100, !40000, 0", "MARIADB, fallback, ok, 1", "H2, fallback, ok, 1"})
    void getsItsFallbackAfterAStoppedQueryOnlyIfTheTransactionIsWhole(
        Driver driver, String answer, String commit, String rows) {
      Db db = open(driver, "stopped");

      assertThat(
              db.steps(
                  "manual()",
                  INSERT,
                  "hurried: withFallback " + driver.endless(),
                  "commit()",
                  COUNT))
          .containsExactly("ok", "ok", answer, commit, rows);
    }

    @ParameterizedTest
    @EnumSource
    void getsNoFallbackAfterWorkThatSentNoSql(Unsent.Library library) {
      Db db = databases.create(app, Driver.H2, "unsent").pooled(Kind.DBCP, 1);
      List<String> answers = new ArrayList<>();
      for (Unsent.Inside inside : Unsent.Inside.values()) {
        answers.add(app.call(Unsent.class, "run", db.url, library, inside).text());
      }

      assertThat(answers).containsExactly("fallback", "failed after its work", "fallback");
    }
  }

  @Nested
  class ATransactionThatAStopAborted {
    private final String stopped = "hurried: " + Driver.POSTGRESQL.endless();

    @ParameterizedTest
    @CsvSource({"manual(), commit()", "manual(), auto()", "manual(), commit", "begin, end"})
    void failsItsCommitAndLeavesTheConnectionUsable(String begin, String commit) {
      Db db = databases.create(app, Driver.POSTGRESQL, "aborted").pooled(Kind.TOMCAT, 1).keep(true);

      assertThat(db.steps(begin, INSERT, stopped, commit, COUNT))
          .containsExactly("ok", "ok", TIMED_OUT, ABORTED, "0");
    }

    @ParameterizedTest
    @CsvSource({"savepoint(), backToSavepoint()", "savepoint a, rollback to a"})
    void commitsAfterARollbackToASavepoint(String savepoint, String back) {
      Db db = open(Driver.POSTGRESQL, "savepoint");

      assertThat(db.steps("manual()", INSERT, savepoint, stopped, back, "commit()", COUNT))
          .containsExactly("ok", "ok", "ok", TIMED_OUT, "ok", "ok", "1");
    }

    @Test
    void takesNoFurtherWorkWhereTheDatabaseWouldCommitThatAlone() {
      Db db = open(Driver.SQLITE, "interrupted");
      String endless = "insert into ledger select *, 0 from (" + Driver.SQLITE.endless() + ")";

      assertThat(db.steps("manual()", INSERT, "hurried: " + endless, INSERT, "commit()", COUNT))
          .containsExactly("ok", "ok", TIMED_OUT, ABORTED, ABORTED, "0");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void rollsBackEveryBranchOfItsJtaTransaction(int branches) {
      Db first = databases.create(app, Driver.POSTGRESQL, "xa");
      Db second = branches == 1 ? first : databases.create(app, Driver.MARIADB, "xa");
      List<String> urls = List.of(first.url, second.url).subList(0, branches);

      assertThat(
              app.call(
                      Jta.class,
                      "run",
                      new ArrayList<>(urls),
                      List.of(INSERT, INSERT, Driver.POSTGRESQL.endless()),
                      List.of("any", "any", "hurried", "any"))
                  .texts())
          .containsExactly("ok", "ok", TIMED_OUT, "rolled back");
      assertThat(second.direct(COUNT)).containsExactly("0");
    }
  }

  @Nested
  class ATransactionUnderWay {
    @ParameterizedTest
    @ValueSource(strings = {"savepoint()", "copy() copy ledger from stdin", "largeObject()"})
    void isNotRejectedAfterFirstWorkThatIsNoStatement(String work) {
      Db db = databases.create(app, Driver.POSTGRESQL, "first").pooled(Kind.HIKARI, 1).keep(false);

      assertThat(
              db.steps(
                  "refused: select 1", work, "refused: select 1", "commit()", "refused: select 1"))
          .containsExactly(REJECTED, "ok", "1", "ok", REJECTED);
    }

    @Test
    void isNotRejectedInItsSecondDatabaseOrItsTwoPhaseCommit() {
      Db first = databases.create(app, Driver.POSTGRESQL, "xa");
      Db second = databases.create(app, Driver.MARIADB, "xa");

      assertThat(
              app.call(
                      Jta.class,
                      "run",
                      List.of(first.url, second.url),
                      List.of(INSERT, INSERT),
                      List.of("any", "refused", "refused"))
                  .texts())
          .containsExactly("ok", "ok", "committed");
      assertThat(first.direct(COUNT)).isEqualTo(second.direct(COUNT)).containsExactly("1");
    }

    @Test
    void getsAnotherHandleFromAJtaPool() {
      Db db = databases.create(app, Driver.POSTGRESQL, "handles");

      assertThat(app.call(Jta.class, "runPooled", db.url, INSERT, "any", "refused").texts())
          .containsExactly("ok", "ok");
      assertThat(db.direct(COUNT)).containsExactly("2");
    }
  }

  @Nested
  class ASessionLock {
    private static final String LOCK = "select pg_advisory_lock(7)";
    private static final String UNLOCK = "select pg_advisory_unlock(7)";
    private static final String HELD =
        "select count(*) from pg_locks where locktype = 'advisory' and granted";

    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        quoteCharacter = '~',
        textBlock =
            """
            POSTGRESQL | select pg_advisory_lock(7)     | select pg_advisory_unlock(7)
            POSTGRESQL | select pg_try_advisory_lock(7) | discard all
            MARIADB    | select get_lock('a', 0)        | do release_lock('a')
            MYSQL      | lock tables ledger write       | unlock tables
            """)
    void keepsItsHolderFromBeingRejectedUntilItIsGivenBack(
        Driver driver, String lock, String unlock) {
      Db db = databases.create(app, driver, "lock").pooled(Kind.DBCP, 1).keep(true);

      List<String> outcomes =
          db.steps(lock, "borrow", "refused: select 1", "refused: " + unlock, "refused: select 1");

      assertThat(outcomes.subList(0, 4)).noneMatch(outcome -> outcome.startsWith("!"));
      assertThat(last(outcomes)).isEqualTo(REJECTED);
    }

    @Test
    void thatWasRefusedProtectsNothing() throws SQLException {
      Db db = databases.create(app, Driver.POSTGRESQL, "refused").pooled(Kind.HIKARI, 1).keep(true);
      try (Connection holder = db.connect()) {
        Deadlock.run(holder, LOCK);

        assertThat(db.steps("select pg_try_advisory_lock(7)", "refused: select 1"))
            .containsExactly("f", REJECTED);
      }
    }

    @Test
    void isAwaitedWithoutAPermitAndWithoutCountingAsAFailure() throws SQLException {
      Db waiter = open(Driver.POSTGRESQL, "narrow");
      Db other = waiter.at(waiter.url + "&ApplicationName=other").keep(true);
      try (Connection holder = waiter.connect()) {
        Deadlock.run(holder, LOCK);
        Running wait = waiter.startSteps(LOCK);
        Deadlock.awaitWaiting(waiter, 1);

        assertThat(other.steps("select 1")).containsExactly("1");
        assertThat(wait.await().texts()).containsExactly(TIMED_OUT);
        assertThat(other.steps("select 1")).containsExactly("1");
      } finally {
        other.close();
      }
    }

    @Test
    void isGivenBackByAStatementThatOutlastsItsTimeout() {
      Db db = open(Driver.POSTGRESQL, "slowly");

      db.steps(LOCK, "hurried: " + UNLOCK + " from pg_sleep(1)");

      assertThat(db.direct(HELD)).containsExactly("0");
    }

    @Test
    void outlastsATimeoutOnASilentServer() {
      Db db = databases.createBehindRelay(app, Driver.POSTGRESQL, "silent").keep(true);
      db.steps(LOCK);
      db.relay().silence();
      Running late = db.startSteps("hurried: select 1");
      Eventually.until("the cancel is sent", () -> db.relay().acceptedConnections() == 2);
      Eventually.until("the cancel is given up", () -> db.relay().openConnections() <= 1);
      db.relay().resume();
      late.await();

      assertThat(db.steps(HELD, UNLOCK)).containsExactly("1", "t");
    }

    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        quoteCharacter = '~',
        value = {
          "MARIADB | select get_lock('job', 600)",
          "MYSQL | do get_lock('job', 600)",
          "MARIADB | select get_lock(concat('j', 'ob'), 600)"
        })
    void whoseWaitWasCancelledEndsInATimeout(Driver driver, String lock) throws SQLException {
      Db db = databases.create(app, driver, "wait").pooled(Kind.HIKARI, 1).keep(true);
      try (Connection holder = db.connect()) {
        Deadlock.run(holder, "do get_lock('job', 600)");
        assertThat(db.steps("hurried: " + lock, "borrow", "refused: select 1"))
            .containsExactly(TIMED_OUT, "ok", REJECTED);
      }
    }

    @Test
    void thatWasGrantedBeforeTheCancelIsGivenBack() {
      Db db = open(Driver.MARIADB, "granted");
      assertThat(db.steps("hurried: do get_lock('early', 0), sleep(600)"))
          .containsExactly(TIMED_OUT);
      Eventually.until(
          "the lock is free", () -> db.direct("select is_free_lock('early')").equals(List.of("1")));
    }

    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        quoteCharacter = '~',
        textBlock =
            """
    POSTGRESQL | select pg_advisory_lock(k) from (values (1), (2)) v (k) | select pg_advisory_unlock(1)
    MARIADB    | select get_lock('mine', 0)                              | select release_lock('other')
    """)
    void isStillHeldAfterAReleaseOfAnother(Driver driver, String lock, String unlock) {
      assertThat(last(open(driver, "several").steps(lock, unlock, "refused: select 7")))
          .isEqualTo("7");
    }

    @Test
    void isNotNeededForATemporaryTableToBeDropped() {
      assertThat(
              open(Driver.POSTGRESQL, "temporary")
                  .steps(
                      "refused: drop table ledger",
                      "create temp table t (a int)",
                      "refused: drop table t"))
          .containsExactly(REJECTED, "ok", "ok");
    }

    @Test
    void isGivenBackInATransactionThatAStopAborted() {
      Db db = open(Driver.POSTGRESQL, "finally");

      assertThat(
              db.steps(
                  LOCK, "manual()", INSERT, "hurried: " + db.driver.endless(), UNLOCK, "commit()"))
          .containsExactly("ok", "ok", "ok", TIMED_OUT, "t", ABORTED);
      assertThat(db.direct(HELD)).containsExactly("0");
    }

    @Test
    void isNotNeededForARollbackThatDruidPreparesByAskingForTheCatalog() {
      Db db = open(Driver.POSTGRESQL, "catalog");
      app.call(OtherPools.class, "open", db.url, OtherPools.Kind.DRUID).value();
      assertThat(db.steps("borrow", "refused: prepared() rollback", "refused: prepared() select 1"))
          .containsExactly("ok", "ok", REJECTED);
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, reset role", "MYSQL, set foreign_key_checks = 1", "H2, set @a = null"})
    void isNotNeededForAResetToBeLetThrough(Driver driver, String reset) {
      assertThat(open(driver, "reset").steps("refused: " + reset, "refused: select 1"))
          .containsExactly("ok", REJECTED);
    }
  }

  @Nested
  class ASchemaChange {
    private static final String SLOW = "create table slow as select 1 a from pg_sleep(0.6)";

    @ParameterizedTest
    @ValueSource(strings = {"hurried: ", "withTimeout ", "hurried: batch() " + INSERT + "; "})
    void outlastsATimeout(String way) {
      Db db = open(Driver.POSTGRESQL, "schema");
      db.steps(way + SLOW);

      assertThat(db.direct("select a from slow")).containsExactly("1");
    }

    @Test
    void isNotLeftHalfMadeByAStopOfAnotherStatementInItsMigration() {
      Db db = databases.create(app, Driver.MARIADB, "flyway");
      db.steps(
          "migrating: migrate alter table ledger add a int; insert into ledger select 1, 0, sleep(0.6); alter table ledger add b int default 7;");
      assertThat(db.direct("select b from ledger")).containsExactly("7");
    }

    @Test
    void isStoppedByARuleThatSinglesItOut() throws SQLException {
      Db db = open(Driver.POSTGRESQL, "singled");
      try (Connection holder = db.connect()) {
        holder.setAutoCommit(false);
        Deadlock.run(holder, "lock table ledger");

        assertThat(db.steps("indexing: create INDEX on ledger (entry)")).containsExactly(TIMED_OUT);
      }
    }
  }

  @Nested
  class AConnectionThatAStopClosed {
    @Test
    void isReplacedInAnyPoolWithTheSettingsThatItHad() {
      List<Db> all = new ArrayList<>();
      for (OtherPools.Kind kind : OtherPools.Kind.values()) {
        for (Driver driver : Driver.ON_SERVERS) {
          Db db = databases.createBehindRelay(app, driver, "replaced");
          app.call(OtherPools.class, "open", db.url, kind).value();
          all.add(db);
        }
      }
      Db homeMade = all.get(all.size() - Driver.ON_SERVERS.size());
      homeMade.steps(
          "borrow", "create schema other", "schema() other", "set time zone 'Asia/Tokyo'");

      timeOutInSilence(all, "select 1");

      for (Db db : all) {
        assertThat(db.steps("borrow", "select 7")).as("%s", db).containsExactly("ok", "7");
      }
      assertThat(homeMade.steps("select current_schema()", "show time zone"))
          .containsExactly("other", "Asia/Tokyo");
    }

    @Test
    void isReplacedForH2WhoseErrorsNoPoolKnows() {
      try (H2 h2 = H2.start();
          Relay relay = Relay.to(h2.port())) {
        String url = h2.url("replaced", relay);
        Db db = new Db(app, Driver.H2, "agroal", url, url, relay);
        app.call(OtherPools.class, "open", url, OtherPools.Kind.AGROAL).value();

        timeOutInSilence(List.of(db), "select 1");

        assertThat(db.steps("borrow", "select 7")).containsExactly("ok", "7");
        db.close();
      }
    }

    @Test
    void isReplacedForH2WhenTheStopCameAsAStatementWasPrepared() {
      try (H2 h2 = H2.start();
          Relay relay = Relay.to(h2.port())) {
        String url = h2.url("other", relay);
        Db db = new Db(app, Driver.H2, "other", url, url, relay);
        app.call(OtherPools.class, "open", url, OtherPools.Kind.AGROAL).value();
        db.steps("borrow", "manual()", "select 1");

        relay.silence();
        assertThatThrownBy(() -> db.steps("withTimeout prepared() select 1"))
            .hasMessageContaining("timeout of 300ms passed");
        relay.resume();

        assertThat(db.steps("borrow", "select 7")).containsExactly("ok", "7");
        db.close();
      }
    }

    @Test
    void doesNotCommitTheRestOfItsTransactionOnTheSubstitute() {
      Db db = databases.createBehindRelay(app, Driver.MARIADB, "half");
      app.call(OtherPools.class, "open", db.url, OtherPools.Kind.HOME_MADE).value();
      db.steps("borrow", "manual()", INSERT);

      timeOutInSilence(List.of(db), INSERT);

      assertThat(db.steps(INSERT, "commit()", INSERT, "rollback()", COUNT))
          .containsExactly(ABORTED, ABORTED, "ok", "ok", "0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void isReplacedInADataSourceThatOnlyChecksWhetherItIsClosed(boolean springs) {
      Db db = databases.createBehindRelay(app, Driver.POSTGRESQL, "checked");
      app.call(OtherPools.class, "openOneThatOnlyChecks", db.url, springs).value();
      timeOutInSilence(List.of(db), "select 1");
      assertThat(db.steps("borrow", "select 7")).containsExactly("ok", "7");
    }

    @Test
    void saysThatItIsClosedWhileItsSubstituteIsRefused() {
      Db db = databases.createBehindRelay(app, Driver.MARIADB, "waiting");
      app.call(OtherPools.class, "open", db.url, OtherPools.Kind.HOME_MADE).value();
      timeOutInSilence(List.of(db), "select 1");
      assertThat(db.steps("refused: rollback", "select 7")).containsExactly("!08003", "7");
    }

    @Test
    void isDroppedByThePoolOfMariaDbsDriver() {
      Db db = databases.createBehindRelay(app, Driver.MARIADB, "own");
      app.call(OtherPools.class, "openMariaDbs", db.url).value();
      timeOutInSilence(List.of(db), "select 1");
      assertThat(db.steps("borrow", "select 7")).containsExactly("ok", "7");
    }

    @Test
    void givesNoWrongAnswerAboutTheLastKey() {
      Db db = databases.createBehindRelay(app, Driver.MARIADB, "key");
      db.direct("create table keyed (id int auto_increment primary key)");
      app.call(OtherPools.class, "open", db.url, OtherPools.Kind.HOME_MADE).value();
      String insert = "insert into keyed values ()";
      db.steps("borrow", insert);
      timeOutInSilence(List.of(db), "select 1");
      assertThat(db.steps("select last_insert_id()", insert, "select last_insert_id()"))
          .containsExactly(REJECTED, "ok", "2");
    }

    @Test
    void isReplacedOnlyForTheNextBorrowerAfterCodeHasRunOnIt() {
      Db db = databases.createBehindRelay(app, Driver.POSTGRESQL, "code");
      app.call(OtherPools.class, "open", db.url, OtherPools.Kind.HOME_MADE).value();
      db.steps("borrow", "do $$ begin set search_path = other; end $$");
      db.relay().silence();
      assertThat(db.steps("hurried: select 1")).containsExactly(TIMED_OUT);
      db.relay().resume();
      assertThat(db.steps("show search_path", "borrow", "select 7"))
          .containsExactly("!08006", "ok", "7");
    }

    private void timeOutInSilence(List<Db> all, String sql) {
      all.forEach(db -> db.steps("borrow", "select 1"));
      all.forEach(db -> db.relay().silence());
      all.stream()
          .map(db -> db.startSteps("hurried: " + sql))
          .toList()
          .forEach(call -> assertThat(call.await().texts()).containsExactly(TIMED_OUT));
      all.forEach(db -> db.relay().resume());
    }
  }

  @Nested
  class ADriverWithSeveralHosts {
    @ParameterizedTest
    @CsvSource({
      "mysql:, manual(), commit()",
      "mysql:loadbalance:, manual(), commit()",
      "mysql:, begin, commit"
    })
    void doesNotCommitTheRestOfALostTransactionOnItsNextHost(
        String scheme, String begin, String commit) {
      Db single = databases.createBehindRelay(app, Driver.MARIADB, "lost");
      String host = "127.0.0.1:" + single.relay().port();
      String url =
          single
              .url
              .replace("mariadb:", scheme)
              .replace(host, host + ",localhost:" + single.relay().port());
      Db db = single.at(url + "&failOverReadOnly=false").keep(true);
      db.steps(begin, INSERT);
      db.relay().silence();
      assertThat(db.steps("hurried: " + INSERT)).containsExactly(TIMED_OUT);
      db.relay().resume();

      assertThat(db.steps(INSERT, INSERT, commit))
          .allMatch(outcome -> outcome.startsWith("!"))
          .endsWith(ABORTED);
      assertThat(db.direct(COUNT)).containsExactly("0");
      assertThat(db.steps(begin, INSERT, commit, COUNT)).containsExactly("ok", "ok", "ok", "1");
      db.close();
    }

    @Test
    void reachesItsSecondHostWhileTheFirstIsSilent() {
      Db single = databases.createBehindRelay(app, Driver.MYSQL, "second");
      String first = "127.0.0.1:" + single.relay().port();
      Db db =
          single.at(
              single.url.replace(
                  first, first + ",127.0.0.1:" + databases.server(Driver.MYSQL).port()));
      single.steps("connect select 1");
      db.relay().silence();

      assertThat(db.steps("connecting: connect select 1", "connecting: connect select 1"))
          .containsExactly(TIMED_OUT, "ok");
    }

    @ParameterizedTest
    @ValueSource(
        strings = {"mysql:", "mysql:loadbalance:", "mysql:replication:", "mariadb:sequential:"})
    void endsAStatementAtItsTimeoutOnASlowServerAndOnASilentOne(String scheme) {
      Db single = databases.createBehindRelay(app, Driver.MARIADB, "hosts");
      String host = "127.0.0.1:" + single.relay().port();
      String hosts = host + ",localhost:" + single.relay().port();
      Db db = single.at(single.url.replace("mariadb:", scheme).replace(host, hosts));
      db.pooled(Kind.HIKARI, 1);

      assertThat(db.steps("borrow", "hurried: " + db.driver.endless(), "borrow", "select 1"))
          .containsExactly("ok", TIMED_OUT, "ok", "1");
      db.relay().silence();
      assertThat(db.steps("hurried: select 1")).containsExactly(TIMED_OUT);
      db.relay().resume();
      assertThat(db.steps("borrow", "select 7")).containsExactly("ok", "7");
      db.close();
    }
  }

  @Nested
  class AConnectionWithStateThatCannotBeSetAgain {
    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        quoteCharacter = '~',
        textBlock =
            """
      AGROAL    | select set_config('app.tenant', '7', false)   | show app.tenant
      HOME_MADE | create temp table kept as select 7 as tenant | select tenant from kept
      """)
    void staysOpenInAPoolThatWouldNotDropIt(OtherPools.Kind kind, String set, String ask) {
      Db db = databases.createBehindRelay(app, Driver.POSTGRESQL, "state");
      app.call(OtherPools.class, "open", db.url, kind).value();
      db.steps("borrow", set);
      db.relay().silence();
      Running late = db.startSteps("hurried: select 1");
      Eventually.until("the cancel is sent", () -> db.relay().acceptedConnections() == 2);
      Eventually.until("the cancel is given up", () -> db.relay().openConnections() <= 1);
      db.relay().resume();
      late.await();

      assertThat(db.steps("borrow", ask)).containsExactly("ok", "7");
    }

    @Test
    void isClosedInAPoolThatDropsIt() {
      Db db = databases.createBehindRelay(app, Driver.POSTGRESQL, "state").pooled(Kind.HIKARI, 1);
      db.steps("borrow", "create temp table kept (a int)");
      db.relay().silence();
      assertThat(db.steps("hurried: select 1")).containsExactly(TIMED_OUT);
      db.relay().resume();
      assertThat(db.steps("borrow", "select 7")).containsExactly("ok", "7");
    }
  }

  @Nested
  class AStreamOfRows {
    /** The server holds small rows back until the query ends, and sends a large one at once. */
    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        textBlock =
            """
            1 | repeat('x', 40000)
            1 | seq
            3 | if(seq = 1, repeat('x', 40000), 'x')
            """)
    void thatTimesOutLeavesNoAnswerForALaterStatement(int rowsRead, String column) {
      Db db = databases.create(app, Driver.MARIADB, "stream").pooled(Kind.HIKARI, 1).keep(true);
      String query = "select " + column + ", sleep(if(seq = 6, 600, 0)) from seq_1_to_9";

      assertThat(
              db.steps(
                  "withTimeout whileStreaming() " + rowsRead + "; " + query + "; " + INSERT,
                  "borrow",
                  "select 1",
                  "select 2",
                  COUNT))
          .containsExactly(TIMED_OUT, "ok", "1", "2", "0");
    }
  }

  @Nested
  class ABatchThatTimesOut {
    private static String batch(String slowValue) {
      return "hurried: batch() "
          + INSERT
          + "; insert into ledger values (2, ("
          + slowValue
          + ")); insert into ledger values (3, 0)";
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void runsNothingAfterTheStatementThatWasStopped(Driver driver) {
      Db db = databases.create(app, driver, "batch").pooled(Kind.HIKARI, 1).keep(true);

      assertThat(db.steps(batch(driver.endless()), "borrow", "select max(entry) from ledger"))
          .containsExactly(TIMED_OUT, "ok", "1");
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL", "H2"})
    void isNotCommittedInPart(Driver driver) {
      Db db = open(driver, "batch");

      assertThat(db.steps("manual()", batch(driver.endless()), "commit()", COUNT))
          .containsExactly("ok", TIMED_OUT, ABORTED, "0");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "H2"})
    void canBeRolledBackOnAPooledConnection(Driver driver) {
      Db db = databases.create(app, driver, "batch").pooled(Kind.HIKARI, 1).keep(true);

      assertThat(db.steps("manual()", batch(driver.endless()), "rollback()", COUNT))
          .containsExactly("ok", TIMED_OUT, "ok", "0");
    }

    @Test
    void isNotSparedForASchemaChangeThatWasClearedFromIt() {
      Db db = open(Driver.MARIADB, "batch");
      String slowWrite = "insert into ledger values (2, (select sleep(5)))";

      assertThat(db.steps("hurried: batch() drop table ledger; clearBatch(); " + slowWrite, COUNT))
          .containsExactly(TIMED_OUT, "0");
    }

    @Test
    void leavesNoGapInAnEmbeddedDatabase() {
      Db db = open(Driver.H2, "batch");
      db.steps("create alias nap for 'java.lang.Thread.sleep(long)'");

      assertThat(db.steps(batch("select count(nap(1)) from system_range(1, 900)"), COUNT))
          .containsExactly("ok", "3");
    }
  }

  @Nested
  class AWriteToATableWithoutTransactions {
    private static final String COPY = "insert into history select id from account";

    @ParameterizedTest
    @CsvSource({
      "MARIADB, retry, auto(), " + COPY,
      "MYSQL, retry, auto(), " + COPY,
      "MYSQL, method, auto(), withRetry " + COPY,
      "MARIADB, method, manual(), withRetry orRollBack " + COPY
    })
    void isNotRepeatedAfterAWaitForALock(Driver driver, String prefix, String mode, String step)
        throws SQLException {
      Db db = afterALostWait(driver, prefix, "MyISAM", mode, step);

      assertThat(db.direct("select id from history")).containsExactly("1", "2");
    }

    @ParameterizedTest
    @CsvSource({"MARIADB, MyISAM", "MYSQL, MEMORY"})
    void isNotLeftHalfAppliedByATimeout(Driver driver, String engine) {
      Db db = databases.create(app, driver, "whole").pooled(Kind.HIKARI, 1).keep(true);
      db.direct("create table history (id int) engine=" + engine);

      List<String> outcomes =
          db.steps(
              "hurried: insert into `history` select seq from seq_1_to_15 where sleep(0.2) = 0",
              "borrow",
              "select 1");

      assertThat(outcomes).containsExactly(TIMED_OUT, "ok", "1");
      Eventually.until(
          "all rows are written",
          () -> db.direct("select count(*) from history").equals(List.of("15")));
    }

    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        textBlock =
            """
            MARIADB | insert into outer_view (id) ROWS
            MYSQL   | insert into audited ROWS
            MARIADB | call fill()
            MARIADB | batch() delete from ledger; insert into history ROWS
            """)
    void isFoundWhereTheStatementDoesNotNameIt(Driver driver, String write) {
      String rows = "select seq from seq_1_to_10 where sleep(0.2) = 0";
      Db db = databases.create(app, driver, "hidden").pooled(Kind.HIKARI, 1).keep(true);
      db.direct("create table history (id int) engine=Aria");
      db.direct("create view inner_view as select id from history");
      db.direct("create view outer_view as select id from inner_view");
      db.direct("create table audited (id int)");
      db.direct(
          "create trigger audit after insert on audited for each row"
              + " insert into history values (new.id)");
      db.direct("create procedure fill() insert into history " + rows);

      db.steps("hurried: " + write.replace("ROWS", rows));

      Eventually.until(
          "all rows are written",
          () -> db.direct("select count(*) from history").equals(List.of("10")));
    }

    @ParameterizedTest
    @CsvSource({"MARIADB, true", "MYSQL, true", "MARIADB, false"})
    void isFoundInAnotherDatabase(Driver driver, boolean switches) {
      Db other = databases.create(app, driver, "other");
      other.direct("create table history (id int) engine=MyISAM");
      Db db = databases.create(app, driver, "own").pooled(Kind.HIKARI, 1).keep(true);
      String table = switches ? "history" : other.name + ".history";

      db.steps(
          switches ? "catalog() " + other.name : "select 1",
          "hurried: insert into " + table + " select seq from seq_1_to_10 where sleep(0.2) = 0");

      Eventually.until(
          "all rows are written",
          () -> other.direct("select count(*) from history").equals(List.of("10")));
    }

    @Test
    void doesNotKeepAWriteToAnotherTableFromBeingCancelled() {
      Db db = open(Driver.MARIADB, "undone");
      db.direct("create table history (id int) engine=MyISAM");

      assertThat(
              db.steps("manual()", INSERT, "hurried: update ledger set amount = sleep(600)", COUNT))
          .containsExactly("ok", "ok", TIMED_OUT, "1");
    }

    @Test
    void isLikeOneThatAssignsToAVariable() throws SQLException {
      Db db =
          afterALostWait(
              Driver.MARIADB,
              "retry",
              "InnoDB",
              "set @n = 0",
              "update account set n = (@n := @n + 1)");
      assertThat(db.steps("select @n")).containsExactly("2");
    }

    @Test
    void isToldFromOneThatWasUndone() throws SQLException {
      app.call(Steps.class, "attempts");
      afterALostWait(
          Driver.MARIADB, "method", "InnoDB", "manual()", "withRetry orRollBack " + COPY);

      assertThat(app.call(Steps.class, "attempts").number()).isEqualTo(2);
    }

    private Db afterALostWait(Driver driver, String prefix, String engine, String mode, String step)
        throws SQLException {
      Db db = databases.create(app, driver, prefix).pooled(Kind.HIKARI, 1).keep(true);
      Deadlock.createAccounts(db);
      db.direct("create table history (id int) engine=" + engine);
      try (Connection holder = db.connect()) {
        holder.setAutoCommit(false);
        Deadlock.run(holder, "select * from account where id = 3 for update");
        assertThat(last(db.steps("set innodb_lock_wait_timeout = 0", mode, step))).startsWith("!");
      }
      return db;
    }
  }

  @Nested
  class AThread {
    @ParameterizedTest
    @EnumSource
    void staysOffAThreadPoolForAsLongAsItHasAPooledConnection(Kind kind) {
      Db db = databases.create(app, Driver.H2, "held").pooled(kind, 1);

      assertThat(db.steps("borrow", "onPool", "manual()", "select 1", "giveBack", "onPool"))
          .containsExactly("ok", "false", "ok", "1", "ok", "true");
    }
  }

  @Nested
  class ARule {
    @ParameterizedTest
    @EnumSource
    void letsAPoolConnectForTheBorrowerThatHasTheLastPermit(OtherPools.Kind kind) {
      Db db = databases.create(app, Driver.POSTGRESQL, "permit");
      app.call(OtherPools.class, "open", db.url, kind).value();

      assertThat(db.steps("borrow", "select 7")).containsExactly("ok", "7");
    }

    @Test
    void doesNotTimeOutAParameterThatKeepsMoving() {
      Db db = open(Driver.POSTGRESQL, "upload");

      assertThat(db.steps("hurried: upload() select length(?::bytea)")).containsExactly("ok");
    }

    @Test
    void needsNoJdbcRuleBesideItToKnowOfTransactions() {
      String rules =
          "rules: [{name: f, method: legacy.jdbc.Steps.withFallback, fallback: [{value: fallback}]}]";
      try (App alone = Databases.application(rules, "hikari4").start()) {
        String url = "jdbc:h2:mem:alone";
        Db db = new Db(alone, Driver.H2, "alone", url, url, null).keep(true);
        String write =
            "withFallback create table if not exists t (a int) | insert into t values (1) | fail";

        assertThat(db.steps(write, "manual()", write)).containsExactly("fallback", "ok", FAILED);
      }
    }

    @Test
    void thatWasRemovedNoLongerStopsACommit() {
      String other = "rules:\n- {name: other, jdbc: '*/other', idleTimeout: 200ms}\n";
      Db db = databases.create(app, Driver.POSTGRESQL, "removed");
      db.direct(
          "create function slow() returns trigger language plpgsql"
              + " as 'begin perform pg_sleep(0.5); return null; end';"
              + " create constraint trigger slow after insert on ledger initially deferred"
              + " for each row execute function slow()");
      try (App reloaded =
          Databases.application(other + "- {name: idle, jdbc: '*', idleTimeout: 200ms}", "hikari4")
              .start()) {
        Db own = new Db(reloaded, db.driver, db.name, db.url, db.url, null).keep(false);
        own.steps(INSERT);
        reloaded.rewriteRules(other);
        reloaded.awaitLog("reloaded");

        assertThat(own.steps("commit()")).containsExactly("ok");
      }
    }

    @Test
    void leavesOutTheDatabasesThatItExcepts() {
      assertThat(open(Driver.POSTGRESQL, "spared").steps("refused: select 1")).containsExactly("1");
      assertThat(open(Driver.POSTGRESQL, "other").steps("refused: select 1"))
          .containsExactly(REJECTED);
    }

    @Test
    void isNarrowedByTheStatementsTextWhichIsNeverLogged() {
      Db db = open(Driver.H2, "text");

      assertThat(db.steps("select secret_column\n  From   Report_2", "select 1"))
          .containsExactly(REJECTED, "1");
      assertThat(app.log()).doesNotContain("secret_column");
    }
  }
}

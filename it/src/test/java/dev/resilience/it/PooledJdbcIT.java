package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import java.sql.SQLTransientConnectionException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import legacy.jdbc.HikariPools;
import legacy.jdbc.Sql;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Through HikariCP 4, which evicts more readily than later versions, to H2 in server mode. Each
 * test has its own database, so its own pool and breaker.
 */
class PooledJdbcIT {
  private static final AtomicInteger databases = new AtomicInteger();

  @AutoClose static final H2 h2 = H2.start();

  @AutoClose
  static final App app =
      App.withRules(
              """
      rules:
        - name: database
          jdbc: "*"
          circuitBreaker: {slidingWindowSize: 4, failureRateThreshold: 100%, waitDurationInOpenState: 1h}
      """)
          .jars("h2", "hikari4")
          .start();

  @AutoClose final Relay relay = Relay.to(h2.port());
  private final String database = "pooled" + databases.incrementAndGet();
  private final String url = h2.url(database, relay);
  private final String failing = FailingDisk.install(h2, database);

  @BeforeEach
  void fillThePool() {
    h2.execute(database, "create table ledger (id int primary key)");
    Eventually.until("the pool is full", () -> pool("size").number() == 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"execute", "executePrepared", "executeQuery"})
  void oneStatementCountsOnceAndBorrowingCountsForNothing(String execute) {
    app.repeat(8, HikariPools.class, execute, url, failing);

    assertThat(FailingDisk.reads(database)).isEqualTo(4);
    assertThat(app.awaitLog(relay.address(), "CLOSED -> OPEN")).contains("4 of 4 calls failed");
  }

  @Test
  void aConstraintViolationTripsNothing() {
    pool("execute", "insert into ledger values 1").value();

    assertThat(app.repeat(8, HikariPools.class, "execute", url, "insert into ledger values 1"))
        .extracting(outcome -> outcome.thrown().sqlState())
        .containsOnly("23505");
    pool("execute", "insert into ledger values 2").value();
    assertThat(rows()).isEqualTo(2);
  }

  @Test
  void anExistingCatchOfSqlExceptionHandlesARejection() {
    openTheBreaker();

    assertThat(pool("executeOrApologise", "insert into ledger values 1").text())
        .startsWith("sorry: resilience: database (")
        .contains("rejected the call: circuit is open");
    assertThat(rows()).isZero();
  }

  @Test
  void aRejectionEvictsNoConnection() {
    pool("keep", true).value();
    openTheBreaker();

    Outcome outcome = pool("executeOnKept", "insert into ledger values 1");
    pool("returnKept").value();

    assertThat(outcome).matches(Outcome::rejected);
    assertThat(outcome.thrown(SQLTransientConnectionException.class).sqlState()).isEqualTo("HY000");
    assertThat(pool("size").number()).isEqualTo(2);
    assertThat(relay.acceptedConnections()).isEqualTo(2);
    assertThat(relay.openConnections()).isEqualTo(2);
  }

  @Test
  void aBreakerThatOpensInTheMiddleOfATransactionLetsItFinish() {
    pool("keep", false).value();
    pool("executeOnKept", "insert into ledger values 1").value();
    openTheBreaker();

    pool("executeOnKept", "insert into ledger values 2").value();
    pool("commitKept").value();

    assertThat(rows()).isEqualTo(2);
    assertThat(pool("executeOnKept", "insert into ledger values 3"))
        .as("the next transaction")
        .matches(Outcome::rejected);
  }

  @Test
  void aTransactionBegunInSqlMayFinishToo() {
    pool("keep", true).value();
    pool("executeOnKept", "begin").value();
    pool("executeOnKept", "insert into ledger values 1").value();
    openTheBreaker();

    pool("executeOnKept", "insert into ledger values 2").value();
    pool("executeOnKept", "commit").value();

    assertThat(rows()).isEqualTo(2);
  }

  @Test
  void refusedConnectionsOpenTheBreakerOfADriverWithNoPool() {
    try (Relay dead = Relay.to(h2.port())) {
      dead.down();
      String deadUrl = h2.url(database, dead);
      assertThat(app.startMany(4, Sql.class, "execute", deadUrl, "select 1"))
          .extracting(call -> call.await().thrown().sqlState())
          .containsOnly("90067");
      dead.up();

      assertThat(app.call(Sql.class, "execute", deadUrl, "select 1")).matches(Outcome::rejected);
      assertThat(dead.acceptedConnections()).isZero();
    }
  }

  private void openTheBreaker() {
    app.repeat(4, HikariPools.class, "execute", url, failing);
    assertThat(pool("execute", "select 1")).matches(Outcome::rejected);
  }

  private long rows() {
    return h2.number(database, "select count(*) from ledger");
  }

  private Outcome pool(String method, Object... arguments) {
    return app.call(
        HikariPools.class,
        method,
        Stream.concat(Stream.of(url), Arrays.stream(arguments)).toArray());
  }
}

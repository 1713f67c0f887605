package dev.resilience.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import java.sql.SQLException;
import java.util.List;
import legacy.jdbc.ImpatientPools;
import legacy.jdbc.Work;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExhaustedPoolsIT {
  private static final String RULES =
      """
      rules:
        - name: database
          jdbc: "*"
          when: {thread: guarded}
          circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}
          retry: {waitDuration: 1h}
        - {name: hurried, jdbc: "*", when: {thread: hurried}, timeout: 100ms}
      """;

  @AutoClose
  static final App app =
      Databases.application(RULES, "hikari6")
          .libraries(
              "io.agroal:agroal-pool:2.5",
              "com.alibaba:druid:1.2.24",
              "com.oracle.database.jdbc:ucp:23.8.0.25.04")
          .jars("oracle-sqlserver", "spring-jdbc5")
          .start();

  /** A retry would wait for an hour. */
  @ParameterizedTest
  @EnumSource
  void anExhaustedPoolIsAFailureAndIsNotWaitedOnAgain(ImpatientPools.Kind kind) {
    String url = exhaustedPool(kind, 50);

    List<Outcome> calls = app.repeat(3, Work.class, "query", "guarded", url, "select 1");

    calls.forEach(call -> call.thrown(SQLException.class));
    assertThat(calls).map(Outcome::rejected).containsExactly(false, false, true);
  }

  /** The pool itself would wait for an hour. */
  @ParameterizedTest
  @EnumSource
  void aTimeoutEndsTheWaitOnAnExhaustedPool(ImpatientPools.Kind kind) {
    String url = exhaustedPool(kind, 3_600_000);

    Outcome outcome = app.call(Work.class, "query", "hurried", url, "select 1");

    assertThat(outcome.thrown(SQLException.class).sqlState()).isEqualTo("70100");
    assertThat(outcome.leftInterrupted()).isFalse();
    app.call(Work.class, "giveBack", url).value();
    assertThat(app.call(Work.class, "query", "any", url, "select 7").text()).isEqualTo("7");
  }

  /** Opens a pool, takes its only connection and returns its URL. */
  private static String exhaustedPool(ImpatientPools.Kind kind, int waitMillis) {
    String url = "jdbc:h2:mem:" + kind + waitMillis;
    app.call(ImpatientPools.class, "open", url, kind, waitMillis).value();
    Eventually.until(
        "the pool has opened its connection",
        () -> app.call(Work.class, "keep", url, true).returned());
    return url;
  }
}

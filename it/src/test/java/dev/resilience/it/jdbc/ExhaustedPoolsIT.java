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
    String url = "jdbc:h2:mem:" + kind;
    app.call(ImpatientPools.class, "open", url, kind).value();
    Eventually.until(
        "the pool has opened its connection",
        () -> app.call(Work.class, "keep", url, true).returned());

    List<Outcome> calls = app.repeat(3, Work.class, "query", "guarded", url, "select 1");

    calls.forEach(call -> call.thrown(SQLException.class));
    assertThat(calls).map(Outcome::rejected).containsExactly(false, false, true);
  }
}

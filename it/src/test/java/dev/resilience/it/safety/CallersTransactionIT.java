package dev.resilience.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Outcome;
import legacy.safety.Tally;
import legacy.safety.Transacting;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CallersTransactionIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
              rules:
                - name: dao
                  method: [legacy.safety.Transacting.addLine, legacy.safety.Transacting.countLines]
                  per: target
                  rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 1h}
                  fallback: [{value: stand-in}]
                - {name: pooled, method: legacy.safety.Transacting.threadName, bulkhead: {maxThreadPoolSize: 1}}
                - {name: later, method: legacy.safety.Transacting.later, retry: {idempotent: true, waitDuration: 1ms}}
              """)
          .jars("h2")
          .start();

  private static Outcome inTransaction(String method) {
    return app.call(Transacting.class, "inTransaction", method);
  }

  @Test
  void aRejectedMethodThatWouldHaveWrittenGetsNoFallbackButOneThatOnlyReadsDoes() {
    assertThat(inTransaction("addLine").text()).isEqualTo("added");
    assertThat(inTransaction("countLines").text()).isEqualTo("counted");

    assertThat(inTransaction("addLine").rejected()).isTrue();
    assertThat(inTransaction("countLines").text()).isEqualTo("stand-in");
  }

  @Test
  void aCallDoesNotLeaveItsCallersTransactionForAPool() {
    assertThat(app.call(Transacting.class, "threadName").text()).startsWith("resilience-pool");
    assertThat(inTransaction("threadName").text()).doesNotStartWith("resilience-");
  }

  @Test
  void anAsyncMethodIsNotRetriedOnAnotherThreadOutsideItsCallersTransaction() {
    app.call(Transacting.class, "outsideTransaction").thrown();
    inTransaction("later").thrown();

    assertThat(app.call(Tally.class, "of", "outside").number()).isEqualTo(3);
    assertThat(app.call(Tally.class, "of", "inside").number()).isOne();
  }
}

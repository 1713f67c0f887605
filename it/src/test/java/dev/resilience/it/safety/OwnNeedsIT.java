package dev.resilience.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import java.util.List;
import legacy.safety.Dropping;
import legacy.safety.Overflowing;
import legacy.safety.Tally;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OwnNeedsIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
              rules:
                - {name: retried, method: legacy.safety.Dropping.retried, failedResults: [{isOk: false}], retry: {idempotent: true, waitDuration: 1ms}}
                - {name: replaced, method: [legacy.safety.Dropping.replaced, legacy.safety.Dropping.kept], failedResults: [{isOk: false}], fallback: [{value: null}]}
                - {name: timed, method: [legacy.safety.Dropping.stopped, legacy.safety.Dropping.later, legacy.safety.Dropping.keptFuture], timeout: 100ms}
                - {name: pooled, method: legacy.safety.Dropping.pooled, timeout: 300ms, bulkhead: {maxThreadPoolSize: 1}}
              """)
          .start();

  private static int closed(String key) {
    return app.call(Tally.class, "of", key).number();
  }

  @ParameterizedTest
  @CsvSource({"retried, 2", "replaced, 1", "stopped, 1"})
  void aResultThatTheCallerNeverSeesIsClosed(String method, int dropped) {
    app.call(Dropping.class, method);
    assertThat(closed(method)).isEqualTo(dropped);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pooled", "awaitLater"})
  void aResultThatComesAfterItsCallerHasLeftIsClosed(String method) {
    app.call(Dropping.class, method).thrown();
    app.call(Dropping.class, "letOneEnd");
    Eventually.passes(() -> assertThat(closed(method)).isOne());
  }

  @Test
  void aResultOrAFutureThatTheApplicationKeepsForOthersStaysOpen() {
    assertThat(app.call(Dropping.class, "kept").value()).isNull();
    app.call(Dropping.class, "awaitKeptFuture").thrown();
    app.call(Dropping.class, "completeKeptFuture");

    assertThat(List.of(closed("kept"), closed("keptFuture"))).containsOnly(0);
  }

  /** Without a compiler, the depths are the same in every run. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPermitComesBackFromAThreadThatRanOutOfStackAndThenDiedOrIdles(boolean dies) {
    String rules =
        "rules: [{name: leaf, method: legacy.safety.Overflowing.leaf, bulkhead: {maxConcurrentCalls: 100}}]";
    try (App overflowing = App.withRules(rules).flags("-Xint").start()) {
      overflowing.call(Overflowing.class, "leaf").value();
      overflowing.call(Overflowing.class, "overflow", 40, dies).value();
      overflowing.rewriteRules(rules.replace("100", "1"));
      overflowing.awaitLog("reloaded");

      Eventually.until(
          "every permit", () -> overflowing.call(Overflowing.class, "leaf").returned());
    }
  }
}

package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import java.util.List;
import legacy.methods.Endings;
import legacy.methods.Runs;
import legacy.methods.Shapes;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every breaker here opens after three failures, so a guarded body runs three times in six calls.
 */
class MethodRulesIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
      policies:
        small:
          circuitBreaker: {slidingWindowSize: 3, waitDurationInOpenState: 1h}
        single: {extends: small, bulkhead: {maxConcurrentCalls: 1}}
      rules:
        - {name: static, policy: single, method: legacy.methods.Shapes.staticMethod}
        - {name: private, policy: single, method: "legacy.methods.Shapes#privateMethod"}
        - {name: synchronized, policy: single, method: "legacy.methods.Shapes::synchronizedMethod"}
        - {name: interface, policy: single, method: legacy.methods.Shapes.Gateway.charge}
        - {name: default, policy: single, method: legacy.methods.Shapes$Greeting.greet}
        - {name: bridge, policy: single, method: legacy.methods.Shapes.Store.load}
        - {name: inherited, policy: single, method: legacy.methods.Shapes.SalesReport.print}
        - {name: super, policy: single, method: legacy.methods.Shapes.Mailer.send}
        - {name: overloads, policy: single, method: legacy.**.Shapes.overload*}
        - {name: recursion, policy: single, method: legacy.methods.Sha*.recursive}
        - {name: signature, policy: single, method: "legacy.methods.Shapes.signed(String, int)"}
        - {name: proxy, policy: single, method: legacy.methods.Shapes.Directory.find}

        - name: ignored
          method: legacy.methods.Endings.ignored
          policy: small
          ignoreExceptions: [java.lang.IllegalArgumentException]
        - name: results
          method: legacy.methods.Endings.returns*
          per: target
          policy: small
          failedResults: [null, false, -1, {isSuccess: false}]
        - name: retried
          method: [legacy.methods.Endings.flaky, legacy.methods.Endings.readsStream]
          retry: {idempotent: true, waitDuration: 1ms}
        - {name: endings, method: legacy.methods.Endings.*, per: target, policy: small}
      """)
          .start();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "static",
        "private",
        "synchronized",
        "interface",
        "default",
        "bridge",
        "super",
        "overloads",
        "recursion",
        "signature",
        "proxy"
      })
  void aCallPassesItsGuardOnceWhateverTheMethodsShape(String shape) {
    List<Outcome> outcomes = app.repeat(6, Shapes.class, "call", shape);

    assertThat(runs(shape)).isEqualTo(3);
    assertThat(outcomes.subList(0, 3))
        .extracting(outcome -> outcome.thrown().message())
        .containsOnly(shape + " is broken");
    assertThat(outcomes.get(5).thrown(RuntimeException.class).message())
        .startsWith("resilience: " + shape)
        .contains("circuit is open");
  }

  @Test
  void anInheritedMethodIsGuardedOnlyOnTheNamedSubclass() {
    // A superclass that loaded first is woven in the background, so early calls may pass uncounted.
    Eventually.until(
        "it is rejected", () -> app.call(Shapes.class, "call", "inherited").rejected());

    app.repeat(6, Shapes.class, "call", "sibling");

    assertThat(runs("sibling")).isEqualTo(6);
  }

  @Test
  void anOverloadWithOtherParametersIsLeftAlone() {
    app.repeat(6, Shapes.class, "call", "other-signature");

    assertThat(runs("other-signature")).isEqualTo(6);
  }

  @ParameterizedTest
  @CsvSource({
    "declaresIo, java.io.IOException",
    "declaresSql, java.sql.SQLException",
    "declaresOther, java.lang.RuntimeException",
    "wrapsIo, java.lang.RuntimeException"
  })
  void aRejectionIsAnExceptionThatTheMethodCouldAlreadyThrow(
      String method, Class<? extends Throwable> type) {
    List<Outcome> outcomes = app.repeat(6, Endings.class, method);

    assertThat(runs(method)).isEqualTo(3);
    assertThat(outcomes.get(5).thrown(type).message()).contains("rejected the call");
  }

  @ParameterizedTest
  @ValueSource(strings = {"badArgument", "wrapsConstraintViolation", "ignored", "returnsPaid"})
  void aHealthyOrIgnoredEndingTripsNothing(String method) {
    app.repeat(6, Endings.class, method);

    assertThat(runs(method)).isEqualTo(6);
  }

  @Test
  void aBusinessExceptionTripsNothingAndTheLogSaysSo() {
    assertThat(app.repeat(6, Endings.class, "outOfStock"))
        .allMatch(outcome -> outcome.thrown().is(Endings.OutOfStockException.class));

    assertThat(app.awaitLogLines(1, "OutOfStockException", "healthy")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "returnsNull, null",
    "returnsFalse, false",
    "returnsMinusOne, -1",
    "returnsUnpaid, unpaid"
  })
  void aFailedResultCountsAsAFailureAndStillReachesTheCaller(String method, String value) {
    List<Outcome> outcomes = app.repeat(6, Endings.class, method);

    assertThat(runs(method)).isEqualTo(3);
    assertThat(outcomes.subList(0, 3)).extracting(Outcome::text).containsOnly(value);
    assertThat(outcomes.subList(3, 6)).allMatch(Outcome::rejected);
  }

  @Test
  void aRetryRunsTheBodyAgainWithTheOriginalArguments() {
    assertThat(app.call(Endings.class, "flaky", "try", 1L).text()).isEqualTo("try!2");
    assertThat(runs("flaky")).isEqualTo(3);
  }

  @Test
  void aMethodIsNotRunAgainWithAStreamAmongItsArguments() {
    app.call(Endings.class, "upload", "data").thrown(IllegalStateException.class);

    assertThat(runs("readsStream")).isOne();
  }

  private static int runs(String name) {
    return app.call(Runs.class, "of", name).number();
  }
}

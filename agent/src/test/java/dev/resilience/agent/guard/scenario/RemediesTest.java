package dev.resilience.agent.guard.scenario;

import static dev.resilience.agent.guard.scenario.Reply.answers;
import static dev.resilience.agent.guard.scenario.Reply.fails;
import static dev.resilience.agent.guard.scenario.Reply.hangs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.spi.Repeatable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the policies do about an attempt that fails or is slow. */
class RemediesTest {
  private static final String RETRY = "retry: {maxAttempts: 3, waitDuration: 1s, idempotent: true}";

  @ParameterizedTest
  @EnumSource
  void aFailureIsRetriedAfterAWait(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", RETRY).will(fails());

      assertThat(stock.call()).isEqualTo(driver.expects("ok", "failed"));
      assertThat(stock.attempts).hasSize(driver.expects(2, 1));
      assertThat(scenario.millis() > 0).isEqualTo(driver.expects(true, false));
      assertThat(stock.counted(Count.RETRIES)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void theCallerGetsTheLastFailureOnceTheAttemptsAreUsedUp(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", RETRY).will(fails(), fails(), fails());

      assertThat(stock.call()).isEqualTo("failed");
      assertThat(stock.attempts).hasSize(3);
      assertThat(stock.counted(Count.FAILED_WITH_RETRY)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRuleThatDeclaresItsCallsIdempotentRetriesAllButThoseThatCanNeverBeRepeated(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target declared = scenario.target("declared", RETRY).will(fails());
      Target never = scenario.target("never", RETRY).will(fails());
      declared.repeatable = Repeatable.IF_DECLARED;
      never.repeatable = Repeatable.NEVER;

      assertThat(List.of(declared, never))
          .extracting(Target::call)
          .containsExactly(driver.expects("ok", "failed"), "failed");
      assertThat(List.of(declared, never))
          .extracting(target -> target.counted(Count.RETRIES))
          .containsExactly(1L, 0L);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTimeoutStopsTheAttemptOnTime(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", "timeout: 2s, bulkhead: true").will(hangs());

      assertThat(stock.call()).endsWith(driver.expects("timeout of 2s passed", "late"));
      assertThat(scenario.millis()).isEqualTo(driver.expects(2_000L, 60_000L));
      assertThat(stock.stopped).isEqualTo(driver.expects(1, 0));
      assertThat(stock.counted(Count.TIMEOUTS)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTimeoutDoesNotHitTheNextCall(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario
              .target("stock", "timeout: 2s")
              .will(answers("a").after(1_500), answers("b").after(1_500));

      assertThat(stock.calls(2)).containsExactly("a", "b");
      assertThat(stock.counted(Count.TIMEOUTS)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void eachAttemptHasATimeoutOfItsOwn(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario
              .target("stock", "timeout: 2s, " + RETRY)
              .will(hangs(), answers("second").after(1_900));

      assertThat(stock.call()).isEqualTo("second");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFallbackAnswersAFailureAndARejection(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario
              .target(
                  "stock",
                  "rateLimiter: {limitForPeriod: 1, timeoutDuration: 0s}, fallback: {value: any}")
              .will(fails());

      assertThat(stock.calls(2))
          .isEqualTo(driver.expects(List.of("fallback", "fallback"), List.of("failed", "ok")));
      assertThat(stock.counted(Count.FALLBACK_VALUE)).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void fallbacksAreTriedInOrderUntilOneAnswers(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario
              .target(
                  "stock",
                  "fallback: [{lastGood: {sameForAllCallers: true}}, {method: other}, {value: any}]")
              .will(fails());

      assertThat(stock.call()).isEqualTo("fallback");
      assertThat(stock.counted(Count.FALLBACK_VALUE)).isOne();
      assertThat(stock.counted(Count.FALLBACK_METHOD)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void theCallersOwnFailureStandsIfNoFallbackAnswers(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", "fallback: {method: other}").will(fails());

      assertThat(stock.call()).isEqualTo("failed");
      assertThat(stock.counted(Count.FALLBACK_NONE)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aHedgeAnswersASlowAsyncCallAndStopsItsFirstAttempt(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario
              .target("stock", "hedge: {delay: 1s, idempotent: true}, bulkhead: true")
              .will(hangs(), answers("hedge"));

      assertThat(stock.call()).isEqualTo(driver == Driver.ASYNC ? "hedge" : "late");
      assertThat(stock.attempts)
          .isEqualTo(driver == Driver.ASYNC ? List.of(0L, 1_000L) : List.of(0L));
      assertThat(stock.stopped).isEqualTo(driver == Driver.ASYNC ? 1 : 0);
      assertThat(stock.counted(Count.HEDGES)).isEqualTo(driver == Driver.BLOCKING ? 0 : 1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aQuickAnswerIsNotHedged(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario
              .target("stock", "hedge: {delay: 1s, idempotent: true}")
              .will(answers("quick").after(900));

      assertThat(stock.call()).isEqualTo("quick");
      scenario.pass(5_000);
      assertThat(stock.attempts).hasSize(1);
      assertThat(stock.counted(Count.HEDGES)).isZero();
    }
  }

  @Test
  void anAttemptThatWasStoppedHasTimedOutEvenIfItsRequestMovedAfterwards() {
    try (Scenario scenario = new Scenario(Driver.BLOCKING)) {
      Target stock =
          scenario.target("stock", "timeout: 2s").will(hangs(), answers("next").after(1_000));
      stock.movesOnceStopped = true;

      assertThat(stock.call()).endsWith("timeout of 2s passed");
      assertThat(stock.call()).isEqualTo("next");
    }
  }
}

package dev.resilience.agent.guard.scenario;

import static dev.resilience.agent.guard.scenario.Reply.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.condition.Condition;
import dev.resilience.agent.guard.condition.Series;
import java.net.SocketException;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What real calls tell a guard's monitor. */
class ConditionTest {
  private static final String BREAKER =
      "circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}";

  private static Condition conditionOf(Target target) {
    return target.guard().monitor.assess().condition();
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aCallCountsOnceWhetherItsRetryRunsOrIsRejected(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      String retry = "retry: {maxAttempts: 3, idempotent: true, waitDuration: 1ms}, ";
      Target stock = scenario.target("stock", retry + BREAKER).will(fails(), fails());

      stock.calls(2);

      assertThat(stock.attempts).hasSize(2);
      assertThat(Series.CALLS.total(stock.guard().counters)).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aDrillsDelayIsToBlameForTimeoutsButNotForTheTargetsOwnFailures(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target late = scenario.target("late", "timeout: 1s, inject: {delay: 2s}, " + BREAKER);
      Target ill =
          scenario
              .target("ill", "timeout: 1s, inject: {delay: 1ms}, " + BREAKER)
              .will(fails(), fails());

      late.calls(2);
      ill.calls(2);

      assertThat(conditionOf(late)).isEqualTo(Condition.DRILL);
      assertThat(conditionOf(ill)).isEqualTo(Condition.DOWN);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "SHADOW"})
  void aCancelledCallIsNoAnswerButAnIgnoredExceptionIs(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      String ignoring = "ignoreExceptions: [java.lang.ArithmeticException], ";
      Target stock =
          scenario
              .target("stock", ignoring + (driver == Driver.SHADOW ? BREAKER : "timeout: 1s"))
              .will(
                  fails(),
                  fails(),
                  Reply.throwing(new CancellationException()),
                  Reply.throwing(new ArithmeticException()));

      stock.calls(3);
      assertThat(stock.guard().monitor.hasLastAttemptFailed()).isTrue();
      stock.calls(1);
      assertThat(stock.guard().monitor.hasLastAttemptFailed()).isFalse();
    }
  }

  @Test
  void aShadowKnowsTheCauseOfAFailureThatItWouldHaveRejected() {
    try (Scenario scenario = new Scenario(Driver.SHADOW)) {
      Target stock =
          scenario
              .target("stock", BREAKER)
              .will(fails(), fails(), Reply.throwing(new SocketException()));

      stock.calls(3);

      assertThat(conditionOf(stock)).isEqualTo(Condition.FAILING);
      assertThat(stock.guard().monitor.assess().cause()).isEqualTo("java.net.SocketException");
    }
  }
}

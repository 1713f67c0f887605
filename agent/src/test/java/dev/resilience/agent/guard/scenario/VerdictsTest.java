package dev.resilience.agent.guard.scenario;

import static dev.resilience.agent.guard.scenario.Reply.answers;
import static dev.resilience.agent.guard.scenario.Reply.hangs;
import static dev.resilience.agent.guard.scenario.Reply.throwing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.spi.Repeatable;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a caller's cancel says about the target, and how a rule's lists change a verdict. */
class VerdictsTest {
  private static final String BREAKER = "circuitBreaker: {slidingWindowSize: 3}";

  private static Reply cancelledAfter(long millis) {
    return throwing(new CancellationException("cancelled")).after(millis);
  }

  private static Target afterFiveCancels(Target target, long millis) {
    for (int i = 0; i < 5 && target.guard().isCircuitClosed(); i++) {
      target.will(cancelledAfter(millis)).call();
    }
    return target;
  }

  @ParameterizedTest
  @EnumSource
  void cancelsAfterLongSilencesOpenTheCircuitWithNoRetryOrFallback(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario.target("stock", BREAKER + ", retry: {idempotent: true}, fallback: [{value: x}]");

      assertThat(afterFiveCancels(stock, 300).guard().isCircuitClosed()).isFalse();
      assertThat(stock.attempts).hasSize(4);
      assertThat(stock.guard().counters.get(Count.FAILED)).isEqualTo(3);
      assertThat(stock.counted(Count.RETRIES)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void cancelsThatComeQuicklyOrSoonerThanTheUsualAnswerCountForNothing(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target quick = afterFiveCancels(scenario.target("quick", BREAKER), 240);
      Target slow = scenario.target("slow", BREAKER).will(answers("ok").after(900));
      slow.call();
      afterFiveCancels(slow, 600);

      assertThat(quick.guard().counters.get(Count.IGNORED)).isEqualTo(5);
      assertThat(slow.guard().counters.get(Count.IGNORED)).isEqualTo(5);
    }
  }

  @ParameterizedTest
  @EnumSource
  void oneImpatientCallerOfATargetThatAnswersOthersOpensNothing(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", BREAKER);
      for (int i = 0; i < 10; i++) {
        stock.will(cancelledAfter(400), answers("ok")).calls(2);
      }
      assertThat(stock.guard().counters.get(Count.IGNORED)).isEqualTo(10);
      assertThat(stock.guard().counters.get(Count.FAILED)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = "ASYNC")
  void theLosersOfAHedgeAreNeverFailures(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario.target(
              "stock",
              "hedge: {delay: 300ms, maxAttempts: 3, idempotent: true},"
                  + " recordExceptions: [CancellationException]");
      for (int i = 0; i < 3; i++) {
        assertThat(stock.will(hangs(), hangs(), answers("ok")).call()).isEqualTo("ok");
      }
      assertThat(stock.guard().counters.get(Count.IGNORED)).isEqualTo(6);
      assertThat(stock.guard().counters.get(Count.FAILED)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aListThatNamesTheCancelDecidesItsVerdictAndAGeneralOneDoesNot(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target recorded =
          scenario.target("recorded", BREAKER + ", recordExceptions: [CancellationException]");
      Target ignored =
          scenario.target("ignored", BREAKER + ", ignoreExceptions: [CancellationException]");
      Target general =
          scenario.target("general", BREAKER + ", recordExceptions: [java.lang.Throwable]");

      assertThat(afterFiveCancels(recorded, 1).guard().isCircuitClosed()).isFalse();
      assertThat(afterFiveCancels(ignored, 300).guard().isCircuitClosed()).isTrue();
      assertThat(afterFiveCancels(general, 1).guard().isCircuitClosed()).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aListedExceptionIsRetriedWhereThatIsSafeAlthoughItIsAHealthyAnswer(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario.target(
              "stock", "retry: {idempotent: true, retryExceptions: [IllegalArgumentException]}");
      Reply busy = throwing(new IllegalArgumentException("busy"));

      assertThat(stock.will(busy).call()).isEqualTo("ok");
      assertThat(stock.guard().counters.get(Count.FAILED)).isZero();

      stock.repeatable = Repeatable.NEVER;
      assertThat(stock.will(busy).call()).isEqualTo("busy");
    }
  }
}

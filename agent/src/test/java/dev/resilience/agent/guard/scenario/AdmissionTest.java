package dev.resilience.agent.guard.scenario;

import static dev.resilience.agent.guard.scenario.Reply.answers;
import static dev.resilience.agent.guard.scenario.Reply.fails;
import static dev.resilience.agent.guard.scenario.Reply.hangs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Hold;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The policies that decide whether an attempt is let in. */
class AdmissionTest {
  private static final String BREAKER =
      "circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2, waitDurationInOpenState: 10s, permittedNumberOfCallsInHalfOpenState: 1%s}";

  @ParameterizedTest
  @EnumSource
  void aBreakerOpensRejectsAndClosesAfterAGoodProbe(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", BREAKER.formatted("")).will(fails(), fails());
      assertThat(stock.calls(2)).containsOnly("failed");

      assertThat(stock.call()).contains(driver.expects("circuit is open, next probe in 10", "ok"));
      assertThat(stock.attempts).hasSize(driver.expects(2, 3));
      assertThat(stock.counted(Count.REJECTED_OPEN)).isOne();

      scenario.pass(10_000);
      assertThat(stock.call()).isEqualTo("ok");
      assertThat(stock.guard().isCircuitClosed()).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void callsThatHangOpenTheBreakerBeforeTheyEnd(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", BREAKER.formatted(", slowCallDurationThreshold: 1s"));
      stock.will(answers("slow").after(2_000), hangs());
      List<Boolean> closed = new ArrayList<>();
      var unused =
          scenario.tasks.schedule(
              4_000_000_000L, () -> closed.add(stock.guard().isCircuitClosed()));

      assertThat(stock.calls(2)).containsExactly("slow", "late");
      assertThat(closed).containsExactly(false);
    }
  }

  @ParameterizedTest
  @EnumSource
  void workUnderWayAndWorkThatGivesBackPassAnOpenCircuit(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", BREAKER.formatted("")).will(fails(), fails());
      stock.calls(2);

      stock.admission = Admission.UNDER_WAY;
      assertThat(stock.call()).isEqualTo("ok");
      stock.admission = Admission.ORDINARY;
      assertThat(Advice.exempt(stock::call)).isEqualTo("ok");
      assertThat(stock.counted(Count.REJECTED_OPEN)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFullBulkheadRejectsUntilItsCallHasEnded(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", "bulkhead: {maxConcurrentCalls: 1}");
      List<String> meanwhile = new ArrayList<>();
      stock.will(answers("first").doing(() -> meanwhile.add(stock.callFromAnotherThread())));

      assertThat(stock.calls(2)).containsExactly("first", "ok");
      assertThat(meanwhile)
          .singleElement()
          .asString()
          .endsWith(driver.expects("bulkhead is full, with 1 calls in flight", "ok"));
      assertThat(stock.counted(Count.REJECTED_BULKHEAD)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aCallWaitsForAPermitNoLongerThanItsRuleSays(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario.target("stock", "bulkhead: {maxConcurrentCalls: 1, maxWaitDuration: 3s}");
      List<String> meanwhile = new ArrayList<>();
      stock.will(answers("first").doing(() -> meanwhile.add(stock.callFromAnotherThread())));

      assertThat(stock.call()).isEqualTo("first");
      assertThat(meanwhile).singleElement().asString().contains("bulkhead is full");
      assertThat(scenario.millis()).isEqualTo(3_000);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRateLimitRejectsUntilItsNextPeriod(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario.target(
              "stock",
              "rateLimiter: {limitForPeriod: 2, limitRefreshPeriod: 1s, timeoutDuration: 0s}");

      assertThat(stock.calls(3).get(2))
          .contains(driver.expects("rate limit of 2 is used up", "ok"));
      assertThat(stock.counted(Count.REJECTED_RATE)).isOne();
      scenario.pass(1_100);
      assertThat(stock.call()).isEqualTo("ok");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCallWaitsForARatePermitThatComesInTime(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario.target(
              "stock",
              "rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 1s, timeoutDuration: 5s}");

      assertThat(stock.calls(2)).containsOnly("ok");
      assertThat(stock.attempts).containsExactly(0L, driver.expects(1_000L, 0L));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCallWaitsWhileTheCircuitIsOpenAndBecomesItsProbe(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario
              .target("stock", BREAKER.formatted(", waitWhileOpen: 30s"))
              .will(fails(), fails());
      stock.calls(2);

      assertThat(stock.call()).isEqualTo("ok");
      assertThat(stock.attempts).containsExactly(0L, 0L, driver.expects(10_000L, 0L));
      assertThat(stock.counted(Count.WAITED)).isOne();
      assertThat(stock.counted(Count.REJECTED_OPEN)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aWaitingCallOutlastsAFailedProbe(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario
              .target("stock", BREAKER.formatted(", waitWhileOpen: 30s"))
              .will(fails(), fails(), fails());
      stock.calls(2);

      assertThat(stock.call()).isEqualTo("ok");
      assertThat(stock.attempts).containsExactly(0L, 0L, 10_000L, 20_000L);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aWaitForTheCircuitEndsInARejectionWhenItsTimeIsUp(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario.target("stock", BREAKER.formatted(", waitWhileOpen: 2s")).will(fails(), fails());
      stock.calls(2);

      assertThat(stock.call()).contains("circuit is open");
      assertThat(scenario.millis()).isBetween(2_000L, 2_100L);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCallerThatHoldsSomethingDoesNotWaitForTheCircuit(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario
              .target("stock", BREAKER.formatted(", waitWhileOpen: 30s"))
              .will(fails(), fails());
      stock.calls(2);

      Hold lock = CallStack.current().hold();
      String outcome = stock.call();
      lock.release();
      assertThat(outcome).contains(driver.expects("circuit is open", "ok"));
      assertThat(scenario.millis()).isZero();
      assertThat(stock.counted(Count.REJECTED_OPEN)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aReloadKeepsAnOpenCircuit(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", BREAKER.formatted("")).will(fails(), fails());
      stock.calls(2);

      scenario.reload("stock", BREAKER.formatted("") + ", timeout: 5s");
      assertThat(stock.call()).contains(driver.expects("circuit is open", "ok"));
      assertThat(stock.counted(Count.REJECTED_OPEN)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anInjectedFaultComesAfterItsDelayInPlaceOfTheAttempt(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario.target("stock", "inject: {delay: 2s, exception: java.io.IOException}");

      assertThat(stock.call()).endsWith(driver.expects("injected this fault", "ok"));
      assertThat(stock.attempts).hasSize(driver.expects(0, 1));
      assertThat(scenario.millis()).isEqualTo(driver.expects(2_000L, 0L));
    }
  }

  @ParameterizedTest
  @EnumSource
  void workThatOpensAConnectionHasPermitsOfItsOwn(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", "bulkhead: {maxConcurrentCalls: 1}");
      List<String> meanwhile = new ArrayList<>();
      stock.will(
          answers("first")
              .doing(
                  () -> {
                    stock.admission = Admission.CONNECT;
                    meanwhile.add(stock.callFromAnotherThread());
                  }));

      assertThat(stock.call()).isEqualTo("first");
      assertThat(meanwhile).containsExactly("ok");
      assertThat(stock.counted(Count.REJECTED_BULKHEAD)).isZero();
    }
  }

  /** Its initializer makes a call, from below more frames than one of the JVM's arrays holds. */
  private static final class Initializing {
    static final String OUTCOME = callAtDepth(100);
  }

  private static String callAtDepth(int depth) {
    return depth == 0 ? calledByInitializer.call() : callAtDepth(depth - 1);
  }

  private static Target calledByInitializer;

  @Test
  void aCallInsideAStaticInitializerIsNeitherRejectedNorCountedAsRejected() {
    try (Scenario scenario = new Scenario(Driver.BLOCKING)) {
      Target stock =
          scenario
              .target("stock", BREAKER.formatted("") + ", bulkhead: true")
              .will(fails(), fails());
      stock.calls(2);
      calledByInitializer = stock;

      assertThat(Initializing.OUTCOME).isEqualTo("ok");
      assertThat(stock.counted(Count.REJECTED_OPEN)).isZero();
      assertThat(stock.call()).contains("circuit is open");
      assertThat(stock.counted(Count.REJECTED_OPEN)).isOne();
    }
  }
}

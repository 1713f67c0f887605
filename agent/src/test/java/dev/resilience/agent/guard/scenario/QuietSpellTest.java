package dev.resilience.agent.guard.scenario;

import static dev.resilience.agent.guard.scenario.Reply.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Hold;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls that come while the first probe after a quiet spell is in flight. */
class QuietSpellTest {
  /** Opens a circuit, lets 8 s pass, and sends a probe that ends after this many milliseconds. */
  private static Target probed(Scenario scenario, String keys, long millis, boolean failing) {
    Target stock =
        scenario.target(
            "stock", "circuitBreaker: {slidingWindowSize: 3, minimumNumberOfCalls: 3" + keys + "}");
    stock.will(fails(), fails(), fails()).calls(3);
    scenario.pass(8_000);
    Ticket probe = stock.guard().plan().breaker.admit();
    var unused =
        scenario.tasks.schedule(millis * 1_000_000, () -> probe.record(failing, false, null));
    return stock;
  }

  @ParameterizedTest
  @EnumSource
  void aCallFollowsAProbeThatSucceeds(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = probed(scenario, "", 500, false);

      assertThat(stock.call()).isEqualTo("ok");
      assertThat(scenario.millis()).isEqualTo(driver.expects(8_500L, 8_000L));
      assertThat(stock.counted(Count.REJECTED_OPEN)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aCallIsRejectedAsSoonAsTheProbeHasFailed(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      assertThat(probed(scenario, "", 500, true).call()).contains("circuit is open");
      assertThat(scenario.millis()).isEqualTo(8_500);
    }
  }

  @ParameterizedTest
  @EnumSource(names = "BLOCKING")
  void aCallerThatHoldsSomethingIsRejectedAtOnce(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = probed(scenario, "", 500, false);

      Hold lock = CallStack.current().hold();
      String outcome = stock.call();
      lock.release();
      assertThat(outcome).contains("circuit is open");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aRuleThatForbidsWaitingRejectsAtOnce(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = probed(scenario, ", waitWhileOpen: false", 500, false);

      assertThat(stock.call()).contains("circuit is open");
      assertThat(scenario.millis()).isEqualTo(8_000);
    }
  }
}

package dev.resilience.agent.policy.breaker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProbeTest extends BreakerFixture {
  @Test
  void aReleasedProbeGivesItsSlotBack() {
    givenReadyToProbe("");
    succeedCalls(2);
    for (int i = 0; i < 5; i++) {
      Ticket probe = breaker.admit();
      assertThat(breaker.admit()).isNull();
      probe.release();
    }
    succeedCalls(1);
    assertThat(lastTransition().reason)
        .isEqualTo("3 of 3 probes succeeded; was down 30s, 5 calls rejected");
  }

  @Test
  void eachHangingProbeFailsAtItsOwnAge() {
    givenReadyToProbe("");
    succeedCalls(1);
    breaker.admit();
    clock.advanceMillis(10_000);
    breaker.admit();

    clock.advanceMillis(50_000);
    breaker.tick();
    assertThat(breaker.snapshot().failedCalls).isEqualTo(1);
    clock.advanceMillis(10_000);
    assertThat(breaker.admit()).isNull();
    assertThat(lastTransition())
        .hasToString(
            "HALF_OPEN -> OPEN, 2 of 3 probes failed (67%, threshold 50%), last: no answer in 1m; next probe in 30s");
  }

  @Test
  void anExpiredProbeNeitherCountsAgainNorFreesASlot() {
    givenReadyToProbe("");
    Ticket answers = breaker.admit();
    Ticket isCancelled = breaker.admit();
    clock.advanceMillis(60_000);
    breaker.admit();

    answers.record(false, false, null);
    isCancelled.release();
    assertThat(breaker.snapshot().bufferedCalls).isEqualTo(2);
    assertThat(breaker.admit()).isNull();
  }

  @Test
  void withNoTrafficItJustWaits() {
    givenReadyToProbe("");
    succeedCalls(1);
    clock.advanceMillis(3_600_000);
    breaker.tick();
    succeedCalls(2);
    assertThat(breaker.state()).isEqualTo(State.CLOSED);
  }

  @Test
  void aProbeOfAnEarlierRoundDoesNotDecideThisOne() {
    givenReadyToProbe("permittedNumberOfCallsInHalfOpenState: 1");
    Ticket old = breaker.admit();
    breaker.trip("5 calls hang");
    waitForProbe();
    breaker.admit();

    old.record(false, false, null);
    assertThat(lastTransition()).hasToString("OPEN -> HALF_OPEN, letting 1 probe through");
    assertThat(breaker.admit()).isNull();
  }

  @Test
  void borrowingTakesNoSlotAndItsSuccessProvesNothing() {
    givenReadyToProbe("");
    for (int i = 0; i < 10; i++) {
      breaker.admitWithoutProbe().record(false, false, null);
    }
    assertThat(breaker.state()).isEqualTo(State.HALF_OPEN);
    assertThat(
            new Ticket[] {
              breaker.admit(), breaker.admit(), breaker.admit(), breaker.admitWithoutProbe()
            })
        .doesNotContainNull();
  }

  @Test
  void failedAndSlowBorrowingCountsAsFailedProbes() {
    givenReadyToProbe("");
    succeedCalls(1);
    breaker.admitWithoutProbe().record(false, true, null);
    breaker.admitWithoutProbe().record(true, false, "SQLState 08001");
    assertThat(lastTransition().reason)
        .startsWith("2 of 3 probes failed (67%, threshold 50%), last: SQLState 08001");
  }
}

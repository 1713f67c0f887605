package dev.resilience.agent.policy.breaker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AutoWaitTest extends BreakerFixture {
  private static final String AUTO = "waitDurationInOpenState: auto";
  private static final long SECOND = 1_000_000_000L;
  private static final long NO_TIMEOUT = Long.MAX_VALUE;

  @BeforeEach
  void open() {
    given(AUTO);
    failCalls(10);
  }

  private Ticket nextProbe() {
    waitForProbe();
    Ticket probe = breaker.admit();
    assertThat(probe.isProbe()).isTrue();
    return probe;
  }

  /** Fails probes until the outage has lasted at least this long. */
  private void failFor(long seconds) {
    long end = clock.nanoTime() + seconds * SECOND;
    while (clock.nanoTime() < end) {
      nextProbe().record(true, false, "HTTP 503");
    }
  }

  private void recover() {
    waitForProbe();
    succeedCalls(3);
    assertThat(breaker.state()).isEqualTo(State.CLOSED);
  }

  @Test
  void theWaitIsATenthOfTheOutageFromOneSecondToThirtyLessItsJitter() {
    long openedAt = clock.nanoTime();
    Set<Long> waits = new HashSet<>();
    for (int round = 0; round < 100; round++) {
      long tenth = Math.max(SECOND, Math.min(30 * SECOND, (clock.nanoTime() - openedAt) / 10));
      assertThat(breaker.nanosUntilProbe()).isBetween(Math.max(SECOND * 8 / 10, tenth / 2), tenth);
      waits.add(breaker.nanosUntilProbe());
      nextProbe().record(true, false, null);
    }
    assertThat(breaker.nanosUntilProbe()).isGreaterThan(15 * SECOND);
    assertThat(waits).hasSize(100);
  }

  @Test
  void oneProbeGoesFirstAndTheOthersFollowItsSuccess() {
    Ticket first = nextProbe();
    assertThat(breaker.admit()).isNull();
    first.record(false, false, null);
    Ticket second = breaker.admit();
    Ticket third = breaker.admit();
    second.record(false, false, null);
    third.record(false, false, null);

    assertThat(log()).hasSize(3).contains("OPEN -> HALF_OPEN, letting 1 probe through");
    assertThat(lastTransition().reason).startsWith("3 of 3 probes").endsWith("1 call rejected");
    assertThat(lastTransition().rampUpNanos).isZero();
  }

  @Test
  void theTimeThatAProbeTookToFailIsPartOfTheWait() {
    Ticket probe = nextProbe();
    clock.advanceMillis(700);
    probe.record(true, false, "timeout");
    assertThat(lastTransition().reason).startsWith("1 of 1 probes failed");
    assertThat(breaker.nanosUntilProbe()).isBetween(SECOND / 10, SECOND * 3 / 10);
  }

  @Test
  void aHangingProbeDoesNotHoldUpTheNextButOnlyThreeAreInFlight() {
    Ticket oldest = nextProbe();
    assertThat(breaker.nanosUntilProbe()).isBetween(SECOND * 8 / 10, SECOND);
    nextProbe();
    nextProbe();
    clock.advanceMillis(20_000);
    assertThat(breaker.admit()).isNull();
    oldest.record(true, false, "timeout");
    assertThat(breaker.admit()).isNotNull();
  }

  @Test
  void aProbeThatWasJudgedSlowKeepsItsSlotUntilItEndsOrExpires() {
    Ticket oldest = nextProbe().recordHang();
    nextProbe().recordHang();
    nextProbe().recordHang();
    assertThat(breaker.state()).isEqualTo(State.OPEN);
    waitForProbe();
    assertThat(breaker.admit()).isNull();

    oldest.record(false, false, null);
    assertThat(breaker.snapshot().bufferedCalls).isZero();
    breaker.admit().recordHang();
    clock.advanceMillis(50_000);
    assertThat(breaker.admit()).isNull();
    clock.advanceMillis(10_000);
    assertThat(breaker.admit()).isNotNull();
  }

  @Test
  void probesFromBeforeTheRecoveryDoNotReopenItWhenTheyFail() {
    Ticket first = nextProbe();
    Ticket second = nextProbe();
    nextProbe().record(false, false, null);
    first.record(true, false, "timeout");
    second.record(true, false, "timeout");
    breaker.trip("5 calls hang");
    succeedCalls(2);
    assertThat(lastTransition().reason).startsWith("3 of 3 probes succeeded");
  }

  @Test
  void onlyTheProbeInTheLastSlotIsStoppedEarlyAndThatIsNoFailure() {
    Ticket slowButWell = nextProbe();
    assertThat(slowButWell.timeout(NO_TIMEOUT, true)).isEqualTo(NO_TIMEOUT);
    assertThat(nextProbe().timeout(30 * SECOND, true)).isEqualTo(30 * SECOND);
    Ticket last = nextProbe();
    assertThat(last.timeout(30 * SECOND, false)).isEqualTo(30 * SECOND);
    assertThat(last.timeout(30 * SECOND, true)).isEqualTo(breaker.nanosUntilProbe());

    waitForProbe();
    last.record(true, false, "timeout");
    slowButWell.record(false, false, null);
    succeedCalls(2);
    assertThat(lastTransition().reason).startsWith("3 of 3 probes succeeded");
  }

  @Test
  void retryAfterIsObeyedForUpToFiveMinutes() {
    Ticket probe = nextProbe();
    probe.retryAfter(45 * SECOND);
    probe.record(true, false, "HTTP 429");
    assertThat(breaker.nanosUntilProbe()).isEqualTo(45 * SECOND);

    probe = nextProbe();
    probe.retryAfter(Long.MAX_VALUE);
    probe.record(true, false, "HTTP 429");
    assertThat(breaker.nanosUntilProbe()).isEqualTo(300 * SECOND);
  }

  @Test
  void theRetryAfterOfTheFailureThatOpensItSetsTheFirstWaitUnlessThatIsFixed() {
    for (String wait : new String[] {"auto", "2s"}) {
      given("waitDurationInOpenState: " + wait);
      failCalls(9);
      Ticket call = breaker.admit();
      call.retryAfter(7 * SECOND);
      call.record(true, false, "HTTP 503");
      assertThat(breaker.nanosUntilProbe()).isEqualTo((wait.equals("auto") ? 7 : 2) * SECOND);
    }
  }

  @Test
  void openingSoonAfterClosingContinuesTheOutageAndAsksForARampUp() {
    failFor(30);
    recover();
    assertThat(lastTransition().rampUpNanos).isZero();
    clock.advanceMillis(9000);
    failCalls(10);
    assertThat(breaker.nanosUntilProbe()).isGreaterThan(SECOND * 3 / 2);
    recover();
    assertThat(lastTransition().rampUpNanos).isBetween(6 * SECOND, 10 * SECOND);

    clock.advanceMillis(11_000);
    failCalls(10);
    assertThat(breaker.nanosUntilProbe()).isLessThanOrEqualTo(SECOND);
    recover();
    assertThat(lastTransition().rampUpNanos).isZero();
  }

  @Test
  void afterAQuietSpellCallsMayFollowTheProbeAndItsSuccessClosesTheBreaker() {
    waitForProbe();
    clock.advanceMillis(7000);
    Ticket probe = breaker.admit();
    clock.advanceMillis(500);
    assertThat(breaker.admit()).isNull();
    assertThat(breaker.nanosToFollowProbe()).isEqualTo(SECOND * 3 / 2);

    probe.record(false, false, null);
    assertThat(lastTransition().reason)
        .startsWith("1 of 1 probes succeeded after 7s without calls");
  }

  @Test
  void callsDoNotFollowAProbeUnderSteadyTrafficNorOneThatHangsOrHasFailed() {
    Ticket probe = nextProbe();
    assertThat(breaker.nanosToFollowProbe()).isZero();
    probe.record(true, false, "HTTP 503");

    clock.advanceMillis(7000);
    breaker.admit().record(true, false, "HTTP 503");
    assertThat(breaker.nanosToFollowProbe()).isZero();

    clock.advanceMillis(7000);
    nextProbe();
    clock.advanceMillis(5000);
    nextProbe();
    assertThat(breaker.nanosToFollowProbe()).isZero();
  }

  @Test
  void aQuietSpellIsNoPartOfAnOutageThatContinues() {
    clock.advanceMillis(3_600_000);
    succeedCalls(1);
    failCalls(10);
    assertThat(breaker.nanosUntilProbe()).isBetween(SECOND * 8 / 10, SECOND);
  }

  @Test
  void probesThatOneRequestKeepsFailingDoNotLengthenTheWaitUntilManyOthersFailToo() {
    for (int probe = 1; probe <= 100; probe++) {
      nextProbe().record(true, false, "HTTP 500");
      assertThat(breaker.suspect("poison")).isEqualTo(probe);
    }
    assertThat(breaker.nanosUntilProbe()).isLessThanOrEqualTo(SECOND);

    failFor(40);
    assertThat(breaker.suspect("poison")).isZero();
    assertThat(breaker.nanosUntilProbe()).isGreaterThan(SECOND * 3 / 2);
  }

  @Test
  void oneRoundAMinuteIsReported() {
    failFor(100);
    recover();
    assertThat(transitions).hasSizeGreaterThan(60);
    assertThat(transitions)
        .filteredOn(transition -> !transition.routine)
        .extracting(transition -> transition.to)
        .startsWith(State.OPEN, State.HALF_OPEN, State.OPEN, State.HALF_OPEN, State.OPEN)
        .endsWith(State.CLOSED)
        .hasSizeBetween(6, 7);
  }

  @Test
  void waitsForAConnectionArePacedLikeProbesUntilOneSucceeds() {
    waitForProbe();
    Ticket borrow = breaker.admitWithoutProbe();
    assertThat(breaker.admitWithoutProbe()).isNull();
    borrow.release();
    Ticket laterBorrow = breaker.admitWithoutProbe();
    Ticket statement = breaker.admit();
    laterBorrow.release();
    assertThat(breaker.admitWithoutProbe()).isNull();

    statement.record(false, false, null);
    for (int i = 0; i < 10; i++) {
      assertThat(breaker.admitWithoutProbe()).isNotNull();
    }
  }

  @Test
  void aFailedWaitForAConnectionFailsTheRound() {
    waitForProbe();
    breaker.admitWithoutProbe().record(true, false, "SQLState 08001");
    assertThat(breaker.state()).isEqualTo(State.OPEN);
    assertThat(breaker.admitWithoutProbe()).isNull();
  }

  @Test
  void aReloadSwitchesBetweenAutoAndAFixedWaitInEveryState() {
    breaker.configure(settings("waitDurationInOpenState: 1h"));
    assertThat(breaker.nanosUntilProbe()).isEqualTo(3600 * SECOND);
    breaker.configure(settings(AUTO));
    assertThat(breaker.nanosUntilProbe()).isLessThanOrEqualTo(SECOND);

    nextProbe();
    assertThat(breaker.admit()).isNull();
    breaker.configure(settings("waitDurationInOpenState: 1h"));
    assertThat(new Ticket[] {breaker.admit(), breaker.admit(), breaker.admit()})
        .doesNotContainNull();
    breaker.configure(settings(AUTO));
    succeedCalls(3);
    assertThat(transitions)
        .extracting(transition -> transition.to)
        .containsExactly(State.OPEN, State.HALF_OPEN, State.CLOSED);
  }
}

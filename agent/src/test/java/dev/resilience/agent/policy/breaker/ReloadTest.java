package dev.resilience.agent.policy.breaker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReloadTest extends BreakerFixture {
  @Test
  void anOpenBreakerStaysOpenAndTakesTheNewWait() {
    given("");
    failCalls(10);
    clock.advanceMillis(4000);
    breaker.configure(settings("waitDurationInOpenState: 5s, slidingWindowType: TIME_BASED"));

    assertThat(breaker.admit()).isNull();
    assertThat(breaker.nanosUntilProbe()).isEqualTo(1_000_000_000);
    assertThat(transitions).hasSize(1);
  }

  @Test
  void aRoundThatShrinksToWhatItHasSeenIsDecided() {
    givenReadyToProbe("");
    succeedCalls(2);
    breaker.configure(settings("permittedNumberOfCallsInHalfOpenState: 2"));
    assertThat(breaker.state()).isEqualTo(State.CLOSED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"COUNT_BASED", "TIME_BASED"})
  void aLowerThresholdAppliesAtTheNextOutcome(String type) {
    given("slidingWindowType: " + type);
    succeedCalls(10);
    failCalls(4);
    breaker.configure(settings("failureRateThreshold: 20%, slidingWindowType: " + type));
    assertThat(breaker.state()).isEqualTo(State.CLOSED);
    succeedCalls(1);
    assertThat(lastTransition().reason).startsWith("4 of 15 calls failed");
  }

  @Test
  void aTimeWindowKeepsTheSecondsThatStillFit() {
    given("slidingWindowType: TIME_BASED, slidingWindowSize: 10");
    failCalls(1);
    clock.advanceMillis(5000);
    succeedCalls(2);
    breaker.configure(settings("slidingWindowType: TIME_BASED, slidingWindowSize: 5"));
    assertThat(breaker.snapshot().bufferedCalls).isEqualTo(2);
    assertThat(breaker.snapshot().failedCalls).isZero();
  }

  @Test
  void aWindowOfTheOtherTypeStartsEmptyAndTakesTheCallsInFlight() {
    given("");
    failCalls(3);
    Ticket inFlight = breaker.admit();
    breaker.configure(settings("slidingWindowType: TIME_BASED"));
    inFlight.record(true, false, null);
    assertThat(breaker.snapshot().failedCalls).isEqualTo(1);
  }

  @Test
  void aCountWindowAlwaysHoldsTheNewestOutcomesThatFit() {
    Random random = new Random(1);
    given("minimumNumberOfCalls: 5");
    Deque<Boolean> expected = new ArrayDeque<>();
    for (int step = 0; step < 20_000; step++) {
      boolean reload = random.nextInt(40) == 0;
      if (reload) {
        breaker.configure(
            settings("minimumNumberOfCalls: 5, slidingWindowSize: " + (5 + random.nextInt(20))));
      } else {
        expected.add(random.nextInt(step % 400 < 200 ? 3 : 30) == 0);
        breaker.admit().record(expected.getLast(), false, null);
      }
      while (expected.size() > breaker.settings().slidingWindowSize) {
        expected.removeFirst();
      }
      int failed = Collections.frequency(expected, true);
      Snapshot snapshot = breaker.snapshot();
      assertThat(snapshot.bufferedCalls).isEqualTo(expected.size());
      assertThat(snapshot.failedCalls).isEqualTo(failed);
      boolean opens = !reload && expected.size() >= 5 && failed * 2 >= expected.size();
      assertThat(snapshot.state).isEqualTo(opens ? State.OPEN : State.CLOSED);
      if (opens) {
        waitForProbe();
        succeedCalls(3);
        expected.clear();
      }
    }
    assertThat(transitions).isNotEmpty();
  }
}

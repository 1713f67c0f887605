package dev.resilience.agent.policy.breaker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.policy.Sections;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CircuitBreakerTest extends BreakerFixture {
  @Test
  void anOutageIsToldInThreeLines() {
    given("failureRateThreshold: 30%, minimumNumberOfCalls: 12");
    succeedCalls(2);
    clock.advanceMillis(7000);
    failCalls(10);
    for (int i = 0; i < 412; i++) {
      assertThat(breaker.admit()).isNull();
    }
    clock.advanceMillis(31_000);
    succeedCalls(3);

    assertThat(log())
        .containsExactly(
            "CLOSED -> OPEN, 10 of 12 calls failed (83%, threshold 30%), last: HTTP 503; next probe in 30s",
            "OPEN -> HALF_OPEN, letting 3 probes through",
            "HALF_OPEN -> CLOSED, 3 of 3 probes succeeded; was down 31s, 412 calls rejected");
    assertThat(transitions).extracting(t -> t.nanosDown).containsExactly(0L, 0L, 31_000_000_000L);
  }

  @Test
  void theSuccessThatCompletesTheMinimumCanOpenIt() {
    given("");
    failCalls(5);
    succeedCalls(4);
    assertThat(breaker.snapshot().failureRate).isEqualTo(-1);
    succeedCalls(1);

    assertThat(lastTransition().reason)
        .startsWith("5 of 10 calls failed (50%, threshold 50%), last: HTTP 503");
    assertThat(breaker.snapshot().failureRate).isEqualTo(50);
  }

  @Test
  void slowCallsOpenItAndSaySo() {
    given("slowCallDurationThreshold: 1.5s, slowCallRateThreshold: 87.5%");
    succeedCalls(1);
    for (int i = 0; i < 9; i++) {
      breaker.admit().record(false, true, null);
    }

    assertThat(lastTransition().reason)
        .isEqualTo("9 of 10 calls were slower than 1.5s (90%, threshold 87.5%); next probe in 30s");
  }

  @Test
  void itRejectsUntilTheVeryEndOfTheWait() {
    given("");
    failCalls(10);
    clock.advanceNanos(29_999_999_999L);
    assertThat(breaker.admit()).isNull();
    assertThat(breaker.admitWithoutProbe()).isNull();
    assertThat(breaker.nanosUntilProbe()).isEqualTo(1);
    clock.advanceNanos(1);
    assertThat(breaker.admit()).isNotNull();
  }

  @ParameterizedTest
  @CsvSource({"true, HALF_OPEN", "false, OPEN"})
  void onlyTheAutomaticTransitionMovesWithoutACall(boolean automatic, State expected) {
    given("automaticTransitionFromOpenToHalfOpenEnabled: " + automatic);
    failCalls(10);
    breaker.tick();
    assertThat(breaker.state()).isEqualTo(State.OPEN);
    waitForProbe();
    breaker.tick();
    assertThat(breaker.state()).isEqualTo(expected);
  }

  @Test
  void theWaitGrowsToItsLimitAndStartsOverAfterClosing() {
    given(
        "waitDurationInOpenState: 1s, enableExponentialBackoff: true, exponentialBackoffMultiplier: 3, exponentialMaxWaitDurationInOpenState: 20s");
    failCalls(10);
    List<Long> waits = new ArrayList<>();
    for (int round = 0; round < 1000; round++) {
      waits.add(breaker.nanosUntilProbe() / 1_000_000_000);
      waitForProbe();
      failCalls(3);
    }
    assertThat(waits).startsWith(1L, 3L, 9L, 20L, 20L).endsWith(20L);
    waitForProbe();
    succeedCalls(3);
    failCalls(10);
    assertThat(breaker.nanosUntilProbe()).isEqualTo(1_000_000_000);
  }

  @Test
  void aCallAdmittedBeforeItOpenedIsNoProbeAndDoesNotReopenIt() {
    given("minimumNumberOfCalls: 1");
    Ticket first = breaker.admit();
    Ticket second = breaker.admit();
    failCalls(1);
    waitForProbe();
    Ticket probe = breaker.admit();

    first.record(true, true, "late");
    assertThat(breaker.state()).isEqualTo(State.HALF_OPEN);
    probe.record(false, false, null);
    second.record(true, true, "later");
    assertThat(breaker.state()).isEqualTo(State.CLOSED);
    assertThat(breaker.snapshot().bufferedCalls).isZero();
  }

  @Test
  void anObservedCallCountsOnlyWhileClosed() {
    given("");
    breaker.observe().record(true, false, null);
    assertThat(breaker.snapshot().failedCalls).isEqualTo(1);
    breaker.trip("tripped");
    breaker.observe().record(true, false, null);
    waitForProbe();
    succeedCalls(1);
    breaker.observe().record(true, false, null);

    assertThat(breaker.snapshot().bufferedCalls).isEqualTo(1);
    assertThat(breaker.snapshot().failedCalls).isZero();
  }

  @Test
  void trippingAnOpenBreakerNeitherLogsNorLengthensTheWait() {
    given("");
    breaker.trip("5 calls hang");
    clock.advanceMillis(29_000);
    breaker.trip("again");

    assertThat(log()).containsExactly("CLOSED -> OPEN, 5 calls hang; next probe in 30s");
    assertThat(breaker.nanosUntilProbe()).isEqualTo(1_000_000_000);
  }

  @Test
  void aClosedCountWindowNeverReadsTheClock() {
    given("");
    long before = clock.reads();
    succeedCalls(50);
    failCalls(1);
    succeedCalls(50);
    breaker.tick();
    assertThat(clock.reads()).isEqualTo(before);
  }

  @Test
  void successesPassWhileAnotherThreadHoldsTheWindow() throws Exception {
    Window window = Window.of(Sections.breaker("slidingWindowSize: 100000"), clock);
    IntStream.range(0, 10).forEach(i -> window.addSuccess());
    window.addBad(true, false);
    synchronized (window) {
      CompletableFuture.runAsync(() -> IntStream.range(0, 99_999).forEach(i -> window.addSuccess()))
          .get(1, TimeUnit.MINUTES);
    }
    assertThat(window.tally().failed).isEqualTo(1);
    window.addSuccess();
    assertThat(window.tally().failed).isZero();

    long position = window.newest;
    window.addSuccess();
    assertThat(window.newest).as("a clean window is only read").isEqualTo(position);
  }
}

package dev.resilience.agent.guard.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.spi.Verdict;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** When latency is sampled, as docs/benchmarks.md gives it. */
class TrafficTest {
  private static final long FAST = 19_999;
  private static final int PICKED = 0;
  private static final int PASSED_OVER = -1;

  private final Traffic traffic = new Traffic();

  @Test
  void samplingStartsAfterAThousandFastAttempts() {
    attempts(999, FAST);
    assertThat(attempt(PASSED_OVER, FAST)).isEqualTo(1);

    assertThat(attempt(PASSED_OVER, FAST)).isZero();
    assertThat(attempt(PICKED, FAST)).isEqualTo(64);
    assertThat(traffic.inFlight()).isZero();
  }

  @Test
  void oneAttemptOfTwentyMicrosecondsStartsTheCountAgain() {
    attempts(999, FAST);
    attempts(1, FAST + 1);
    attempts(999, FAST);

    assertThat(attempt(PASSED_OVER, FAST)).isEqualTo(1);
  }

  @Test
  void samplingEndsOnlyWhenATimedAttemptTakesOverFiveMilliseconds() {
    attempts(1000, FAST);

    attempt(PICKED, 5_000_000);
    assertThat(attempt(PASSED_OVER, FAST)).isZero();

    attempt(PICKED, 5_000_001);
    assertThat(attempt(PASSED_OVER, FAST)).isEqualTo(1);
  }

  @Test
  void theSamplesStandForAllAttempts() {
    SplittableRandom dice = new SplittableRandom(7);
    for (int i = 0; i < 1_000_000; i++) {
      attempt(dice.nextInt(), FAST);
    }

    assertThat(Arrays.stream(traffic.latency(Verdict.HEALTHY).counts()).sum())
        .isBetween(970_000L, 1_030_000L);
  }

  @Test
  void theOldestCallInFlightIsKnownWhileOthersComeAndGo() {
    long second = 1_000_000_000;
    int oldest = traffic.start(PICKED);
    int previous = traffic.start(PICKED);
    for (int tick = 0; tick <= 30; tick++) {
      traffic.tick(0, second);
      int next = traffic.start(PICKED);
      traffic.end(previous, Verdict.HEALTHY, second);
      previous = next;
    }
    assertThat(traffic.oldestInFlightNanos()).isEqualTo(30 * second);
    assertThat(traffic.inFlight()).isEqualTo(2);

    traffic.end(oldest, Verdict.HEALTHY, 31 * second);
    assertThat(traffic.oldestInFlightNanos()).isZero();
  }

  @Test
  void stuckCallsAreCountedByAgeHoweverLongTheyKeepComing() {
    long second = 1_000_000_000;
    int[] marks = new int[300];
    for (int i = 0; i < marks.length; i++) {
      marks[i] = traffic.start(PICKED);
      traffic.tick(0, second);
    }
    assertThat(traffic.inFlightFor(5 * second)).isEqualTo(295);
    assertThat(traffic.inFlightFor(100 * second)).isBetween(180, 200);
    assertThat(traffic.oldestInFlightNanos()).isEqualTo(299 * second);

    for (int i = 0; i < 290; i++) {
      traffic.end(marks[i], Verdict.FAILURE, second);
    }
    assertThat(traffic.inFlightFor(5 * second)).isEqualTo(5);
    assertThat(traffic.oldestInFlightNanos()).isEqualTo(9 * second);
  }

  @Test
  void aBurstBetweenTwoTicksIsThatTicksPeak() {
    int[] marks = {traffic.start(PICKED), traffic.start(PICKED), traffic.start(PICKED)};
    Arrays.stream(marks).forEach(mark -> traffic.end(mark, Verdict.HEALTHY, FAST));
    traffic.tick(3, 1);
    assertThat(traffic.peakOfLastTick()).isEqualTo(3);

    traffic.tick(3, 1);
    assertThat(traffic.peakOfLastTick()).isZero();
    assertThat(traffic.peakInFlight()).isEqualTo(3);
  }

  @Test
  void samplingEndsWhenNoCallHasEndedForATick() {
    attempts(1000, FAST);
    traffic.tick(1000, 1);
    assertThat(attempt(PASSED_OVER, FAST)).isZero();

    traffic.tick(1000, 1);
    assertThat(attempt(PASSED_OVER, FAST)).isEqualTo(1);
  }

  @Test
  void noDurationIsLostWhileThreadsTakeTurnsAtBeingAlone() {
    Counters counters = new Counters(traffic);
    int each = 200_000;
    IntStream.range(0, 4)
        .mapToObj(
            thread ->
                CompletableFuture.runAsync(
                    () -> succeed(counters, each), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);

    Histogram healthy = traffic.latency(Verdict.HEALTHY);
    assertThat(traffic.countedAlone()).isPositive();
    assertThat(counters.get(Count.SUCCESSFUL)).isEqualTo(4L * each);
    assertThat(Arrays.stream(healthy.counts()).sum()).isEqualTo(4L * each);
    assertThat(healthy.totalNanos()).isEqualTo(4L * each * (FAST + 1));
    assertThat(traffic.inFlight()).isZero();
  }

  @Test
  void onlyTheAttemptThatFoundNoOtherIsCountedAlone() {
    int first = traffic.start(PASSED_OVER);
    int second = traffic.start(PASSED_OVER);
    assertThat(traffic.endAndCountAlone(first, FAST)).isTrue();
    int third = traffic.start(PASSED_OVER);

    assertThat(traffic.endAndCountAlone(second, FAST)).isFalse();
    assertThat(traffic.endAndCountAlone(third, FAST)).isFalse();
    attempts(1000, FAST);
    assertThat(traffic.endAndCountAlone(traffic.start(PICKED), FAST)).as("a sample").isFalse();
    assertThat(traffic.countedAlone()).isOne();
  }

  private void succeed(Counters counters, int times) {
    for (int i = 0; i < times; i++) {
      int mark = traffic.start(PASSED_OVER);
      if (!traffic.endAndCountAlone(mark, FAST + 1)) {
        traffic.end(mark, Verdict.HEALTHY, FAST + 1);
        counters.add(Count.SUCCESSFUL);
      }
    }
  }

  private void attempts(int count, long nanos) {
    for (int i = 0; i < count; i++) {
      attempt(PASSED_OVER, nanos);
    }
  }

  /** Returns how many attempts it stood for. */
  private int attempt(int dice, long nanos) {
    int weight = traffic.start(dice);
    if (weight > 0) {
      traffic.end(weight, Verdict.HEALTHY, nanos);
    }
    return weight;
  }
}

package dev.resilience.agent.policy.shed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.resilience.agent.policy.FakeClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SheddingTest {
  private final CpuShedding shedding = new CpuShedding();

  private double backlog;
  private double ended;
  private double otherWork;
  private double threshold = 90;

  /** Calls in flight that wait for something other than the CPU. */
  private int waiting;

  /** Ticks against this many calls each, which take 1% of a tick's CPU, and queue for it. */
  private double settle(int ticks, int calls) {
    double cpu = 0;
    for (int i = 0; i < ticks; i++) {
      for (int call = 0; call < calls; call++) {
        backlog += shedding.offer();
      }
      double done = Math.min(100, backlog);
      backlog -= done;
      ended += done;
      cpu = Math.min(100, done + otherWork);
      shedding.tick(cpu, threshold, (long) ended, (int) backlog + waiting);
    }
    return cpu;
  }

  @Test
  void underThreeTimesTheLoadCpuSettlesAtTheThresholdAndSheddingEndsWithTheLoad() {
    assertThat(settle(200, 300)).isCloseTo(90, within(1.0));
    assertThat(shedding.admitted()).isCloseTo(0.3, within(0.01));
    settle(20, 50);
    assertThat(shedding.admitted()).isEqualTo(1);
  }

  @Test
  void theCpuStaysInUseWhileTheBacklogOfASuddenOverloadIsWorkedOff() {
    for (int tick = 0; tick < 200; tick++) {
      assertThat(settle(1, 300)).isGreaterThan(85);
      assertThat(backlog).as("less than a second's work").isLessThan(1000);
    }
    assertThat(backlog).isZero();
  }

  /** Until then every call that is let in waits for longer than its user does. */
  @ParameterizedTest
  @ValueSource(doubles = {50, 90, 97})
  void aLongBacklogIsWorkedOffWithinSeconds(double cpu) {
    threshold = cpu;
    settle(10, 20);
    backlog = 1000;

    for (int tick = 0; tick < 35; tick++) {
      assertThat(settle(1, 300)).isGreaterThan(cpu - 5);
    }

    assertThat(backlog).as("half a second's work").isLessThan(500);
    assertThat(settle(200, 300)).isCloseTo(cpu, within(1.0));
  }

  @Test
  void callsThatHangAreNoBacklogWhileTheCpuHasRoom() {
    settle(200, 300);
    for (int tick = 0; tick < 100; tick++) {
      waiting += 50;
      assertThat(settle(1, 300)).isCloseTo(90, within(1.0));
    }
  }

  @Test
  void callsThatAlwaysWaitAreNoBacklogEvenAtFullLoad() {
    threshold = 97;
    waiting = 5000;
    settle(600, 50);
    for (int tick = 0; tick < 200; tick++) {
      assertThat(settle(1, 300)).isGreaterThan(92);
    }
  }

  @Test
  void sheddingEndsWithTheLoadEvenIfNoCallDoes() {
    settle(50, 300);
    for (int tick = 0; tick < 100; tick++) {
      shedding.offer();
      shedding.tick(10, 90, (long) ended, tick);
    }
    assertThat(shedding.admitted()).isEqualTo(1);
  }

  @Test
  void aMomentOfFullLoadShedsNothing() {
    settle(2, 100);
    settle(1, 40);
    settle(2, 100);
    assertThat(shedding.admitted()).isEqualTo(1);
  }

  @Test
  void loadThatSheddingDoesNotRelieveStillLetsSomeCallsIn() {
    otherWork = 100;
    settle(1000, 50);
    assertThat(shedding.admitted()).isEqualTo(0.05);
  }

  @Test
  void aRampAdmitsAShareThatGrowsEvenlyToAll() {
    FakeClock clock = new FakeClock();
    RampUp ramp = new RampUp(clock);
    long second = 1_000_000_000;
    assertThat(ramp.admitted(second)).isEqualTo(1);
    ramp.start();
    assertThat(ramp.admitted(second)).isEqualTo(0.05);
    clock.advanceMillis(500);
    assertThat(ramp.admitted(second)).isCloseTo(0.525, within(1e-9));
    clock.advanceMillis(500);
    assertThat(ramp.admitted(second)).isEqualTo(1);
  }
}

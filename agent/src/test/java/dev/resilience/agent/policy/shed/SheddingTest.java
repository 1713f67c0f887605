package dev.resilience.agent.policy.shed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.resilience.agent.policy.FakeClock;
import org.junit.jupiter.api.Test;

class SheddingTest {
  private final CpuShedding shedding = new CpuShedding();

  /** Ticks against calls that would use this much CPU if all were admitted. */
  private double settle(int ticks, double demand) {
    double cpu = 0;
    for (int i = 0; i < ticks; i++) {
      cpu = Math.min(100, demand * shedding.admitted());
      shedding.tick(cpu, 90);
    }
    return cpu;
  }

  @Test
  void underThreeTimesTheLoadCpuSettlesAtTheThresholdAndSheddingEndsWithTheLoad() {
    assertThat(settle(40, 300)).isCloseTo(90, within(1.0));
    assertThat(shedding.admitted()).isCloseTo(0.3, within(0.01));
    settle(20, 50);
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
    settle(1000, 1e9);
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

package dev.resilience.agent.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.policy.FakeClock;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class RunningTimeTest implements Scheduler {
  private static final long MILLI = 1_000_000;

  private final FakeClock clock = new FakeClock();
  private final Queue<Runnable> timers = new ArrayDeque<>();
  private final RunningTime time = new RunningTime(clock, this);
  private Runnable whileScheduling = () -> {};

  @Override
  public long now() {
    return time.now();
  }

  @Override
  public Future<?> schedule(long delayNanos, Runnable task) {
    whileScheduling.run();
    timers.add(task);
    return new CompletableFuture<>();
  }

  private void runFor(int beats) {
    for (int i = 0; i < beats; i++) {
      clock.advanceMillis(40);
      timers.remove().run();
    }
  }

  @Test
  void whileTheBeatsComeOnTimeItIsTheClocksOwnTime() {
    time.leaveOutPausesUntil(5000 * MILLI);
    runFor(25);

    assertThat(now()).isEqualTo(1000 * MILLI);
  }

  @Test
  void aPauseIsLeftOutWhicheverThreadRunsFirstAfterIt() {
    time.leaveOutPausesUntil(5000 * MILLI);
    runFor(25);
    clock.advanceMillis(6000);

    assertThat(now()).isEqualTo(1080 * MILLI);
    timers.remove().run();
    assertThat(now()).isEqualTo(1080 * MILLI);
    runFor(1);
    assertThat(now()).isEqualTo(1120 * MILLI);
  }

  @Test
  void withNoDeadlinePendingTheBeatsEndAndTheClockRunsFreely() {
    time.leaveOutPausesUntil(200 * MILLI);
    runFor(10);
    clock.advanceMillis(6000);

    assertThat(timers).isEmpty();
    assertThat(now()).isEqualTo(6400 * MILLI);
  }

  @Test
  void theTimeDoesNotStepBackAfterAPauseInTheMiddleOfABeat() {
    time.leaveOutPausesUntil(5000 * MILLI);
    long[] readMeanwhile = new long[1];
    whileScheduling =
        () -> {
          clock.advanceMillis(6000);
          readMeanwhile[0] = now();
        };
    runFor(1);

    assertThat(now()).isGreaterThanOrEqualTo(readMeanwhile[0]);
  }
}

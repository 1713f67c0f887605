package dev.resilience.agent.guard.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.PatientCaller;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A consumer tells an interrupt from an orderly stop by its thread's flag. */
class InterruptedWaitTest {
  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aConsumerFindsTheFlagSetAsItIsAskedToHandItsMessageBack(Driver driver) {
    InterruptedConsumer consumer = new InterruptedConsumer();
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario.target(
              "stock", "circuitBreaker: {slidingWindowSize: 1, minimumNumberOfCalls: 1}");
      stock.will(Reply.fails()).call();
      PatientCaller.replace(consumer);
      try {
        stock.call();
      } finally {
        PatientCaller.replace(null);
        Thread.interrupted();
      }

      assertThat(stock.attempts).hasSize(1);
      assertThat(consumer.flagsAtHandBack).containsExactly(true);
    }
  }

  /** Is interrupted as soon as it waits. */
  private static final class InterruptedConsumer extends FakeConsumer {
    final List<Boolean> flagsAtHandBack = new ArrayList<>();

    @Override
    public void met(Trouble trouble, GuardView guard) {
      if (trouble == Trouble.WAITS_FOR_CIRCUIT) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public boolean handBack(GuardView guard) {
      return flagsAtHandBack.add(Thread.currentThread().isInterrupted());
    }
  }
}

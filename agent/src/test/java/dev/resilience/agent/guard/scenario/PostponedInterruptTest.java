package dev.resilience.agent.guard.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.spi.PatientCaller.BeforeInterrupt;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An interrupt does not cost a consumer the message that it cannot hand back. */
class PostponedInterruptTest {
  private final List<Boolean> flagsInAttempts = new ArrayList<>();
  private Scenario scenario;
  private Target stock;
  private boolean isInterruptedAsItWaits;

  private void openCircuit(Driver driver, BeforeInterrupt finishes) {
    scenario = new Scenario(driver);
    stock =
        scenario.target("stock", "circuitBreaker: {slidingWindowSize: 1, minimumNumberOfCalls: 1}");
    stock.will(Reply.fails()).call();
    PatientCaller.replace(new Consumer(finishes));
  }

  private void noteFlag() {
    flagsInAttempts.add(Thread.currentThread().isInterrupted());
  }

  private String call() {
    return stock.will(Reply.answers("ok").doing(this::noteFlag)).call();
  }

  @AfterEach
  void endTheWork() {
    PatientCaller.replace(null);
    Thread.interrupted();
    scenario.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aListenerMakesAllItsCallsAndThenGetsTheInterruptOnce(Driver driver) {
    openCircuit(driver, BeforeInterrupt.THE_WORK);
    Thread.currentThread().interrupt();

    assertThat(List.of(call(), call())).containsExactly("ok", "ok");

    assertThat(flagsInAttempts).containsExactly(false, false);
    PatientCaller.replace(null);
    assertThat(Thread.interrupted()).isTrue();
    scenario.pass(60_000);
    assertThat(Thread.interrupted()).isFalse();
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aCallThatIsInterruptedWhileItWaitsIsMade(Driver driver) {
    openCircuit(driver, BeforeInterrupt.THE_WORK);
    isInterruptedAsItWaits = true;

    assertThat(call()).isEqualTo("ok");

    assertThat(flagsInAttempts).containsExactly(false);
    PatientCaller.replace(null);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aPoolsThreadThatHasWorkedForTheListenerLeavesItsInterruptPostponed()
      throws InterruptedException {
    openCircuit(Driver.BLOCKING, BeforeInterrupt.THE_WORK);
    Thread.currentThread().interrupt();
    call();
    PatientCaller listener = PatientCaller.current();
    Thread pooled = new Thread(() -> PatientCaller.replace(PatientCaller.replace(listener)));

    pooled.start();
    pooled.join();

    assertThat(Thread.interrupted()).isFalse();
    PatientCaller.replace(null);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aLoopGetsTheInterruptAsItsCallEnds() {
    openCircuit(Driver.BLOCKING, BeforeInterrupt.THE_CALL);
    Thread.currentThread().interrupt();

    assertThat(call()).isEqualTo("ok");

    assertThat(flagsInAttempts).containsExactly(false);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aLoopsAsyncCallIsNotMadeSinceItsCallerCouldNotWaitForTheAnswer() {
    openCircuit(Driver.ASYNC, BeforeInterrupt.THE_CALL);
    Thread.currentThread().interrupt();

    assertThat(call()).contains("rejected");

    assertThat(flagsInAttempts).isEmpty();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aListenerThatHangsGetsTheInterruptAfterFiveSeconds() {
    openCircuit(Driver.BLOCKING, BeforeInterrupt.THE_WORK);
    Thread.currentThread().interrupt();
    call();

    scenario.pass(4_900);
    noteFlag();
    scenario.pass(200);
    noteFlag();

    assertThat(flagsInAttempts).containsExactly(false, false, true);
  }

  private final class Consumer extends FakeConsumer {
    private final BeforeInterrupt finishes;

    Consumer(BeforeInterrupt finishes) {
      this.finishes = finishes;
    }

    @Override
    public BeforeInterrupt finishesBeforeInterrupt() {
      return finishes;
    }

    @Override
    public void met(Trouble trouble, GuardView guard) {
      if (isInterruptedAsItWaits && trouble == Trouble.WAITS_FOR_CIRCUIT) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public boolean handBack(GuardView guard) {
      return false;
    }
  }
}

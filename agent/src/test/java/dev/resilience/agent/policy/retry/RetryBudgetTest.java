package dev.resilience.agent.policy.retry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.policy.FakeClock;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RetryBudgetTest {
  private final FakeClock clock = new FakeClock();
  private final AtomicLong calls = new AtomicLong(1_000_000);
  private final RetryBudget budget = new RetryBudget(clock, calls::get);

  private int spendAll() {
    int retries = 0;
    while (budget.tryRetry(20)) {
      retries++;
    }
    return retries;
  }

  @Test
  void tenRetriesInTenSecondsAreAlwaysAllowed() {
    assertThat(spendAll()).isEqualTo(10);
    clock.advanceMillis(9999);
    assertThat(spendAll()).isZero();
    clock.advanceMillis(1);
    assertThat(spendAll()).isEqualTo(10);
  }

  @Test
  void moreCallsEarnMoreRetries() {
    calls.addAndGet(1000);
    assertThat(spendAll()).isEqualTo(200);
    calls.addAndGet(9);
    assertThat(spendAll()).isEqualTo(1);
  }

  @Test
  void callsOlderThanTenSecondsEarnNothing() {
    for (int second = 0; second < 60; second++) {
      calls.addAndGet(100);
      clock.advanceMillis(1000);
      budget.tick();
    }
    assertThat(spendAll()).isBetween(180, 200);
  }

  @Test
  void callsOfUnknownAgeEarnNothing() {
    calls.addAndGet(1000);
    clock.advanceMillis(60_000);
    assertThat(spendAll()).isEqualTo(10);
  }

  @Test
  void aLongOutageAddsAboutTheBudgetToTheLoadAndNeverMore() {
    int retries = 0;
    for (int tenth = 0; tenth < 1000; tenth++) {
      calls.addAndGet(100);
      clock.advanceMillis(100);
      retries += spendAll();
    }
    assertThat(retries).isBetween(18_000, 20_000);
  }
}

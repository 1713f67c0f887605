package dev.resilience.agent.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.observe.Watched;
import org.junit.jupiter.api.Test;

class StatusTableTest {
  @Test
  void onlyAnAutoBulkheadWithNoLimitShowsNoNumber() throws Exception {
    Watched watched =
        new Watched("rules: [{name: a, http: a, bulkhead: {maxConcurrentCalls: auto}}]");
    watched.guard("a:80").plan().bulkhead.calls.forceAcquire();
    assertThat(StatusTable.of(watched.rulebook)).contains(" 1/auto ");

    watched.guard("a:80").plan().bulkhead.calls.setLimit(12);
    assertThat(StatusTable.of(watched.rulebook)).contains(" 1/12 ");

    watched.apply("rules: [{name: a, http: a, bulkhead: {maxConcurrentCalls: 1000000}}]");
    assertThat(StatusTable.of(watched.rulebook)).contains(" 1/1000000 ");
  }

  @Test
  void aBulkheadThatIsFullOfWaitsForAConnectionShowsAsFull() throws Exception {
    Watched watched = new Watched("rules: [{name: a, jdbc: a, bulkhead: {maxConcurrentCalls: 1}}]");
    watched.guard("a:5432/shop").plan().bulkhead.connecting.forceAcquire();
    assertThat(StatusTable.of(watched.rulebook)).contains(" 1/1 ");
  }
}

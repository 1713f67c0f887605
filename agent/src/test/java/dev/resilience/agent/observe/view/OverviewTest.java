package dev.resilience.agent.observe.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.observe.Watched;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.LogSettings;
import dev.resilience.rules.read.InvalidRulesException;
import org.junit.jupiter.api.Test;

class OverviewTest {
  private final Watched watched =
      new Watched("rules: [{name: web, http: '*', circuitBreaker: true}]");
  private final Overview overview = new Overview(watched.rulebook, watched.journal);

  OverviewTest() throws InvalidRulesException {}

  private void pass(int seconds) {
    watched.clock.advanceMillis(seconds * 1000L);
    overview.tick();
  }

  @Test
  void theOldestOutageComesFirstAndTheIdleLast() {
    watched.guard("a-idle");
    watched.guard("b-healthy").counters.add(Count.SUCCESSFUL);
    watched.guard("c-degraded").counters.add(Count.FAILED);
    watched.guard("e-cause").plan().breaker.trip("a test");
    pass(1);
    watched.guard("d-effect").plan().breaker.trip("a test");

    assertThat(overview.guards().toString())
        .containsSubsequence("e-cause", "d-effect", "c-degraded", "b-healthy", "a-idle");
  }

  @Test
  void aFailureLeavesTheLastMinuteAndStaysInTheHistory() {
    watched.guard("a").counters.add(Count.FAILED);
    pass(55);
    assertThat(overview.guards().toString()).contains("\"condition\":\"degraded\"");
    pass(10);
    assertThat(overview.guards().toString()).contains("\"condition\":\"idle\"");
    assertThat(overview.history("web", "a").toString()).contains("null,1" + ",0".repeat(12) + "]");
  }

  @Test
  void theTimelineShowsTheWorstStateOfEachSlotAndThenForgets() {
    Guard guard = watched.guard("a");
    pass(11);
    watched.outage(guard);
    pass(10);
    assertThat(guard.transitions.timeline(watched.rulebook.environment.now()))
        .matches("-{169}cco{7}cc");
    pass(86_400);
    assertThat(guard.transitions.timeline(watched.rulebook.environment.now())).matches("c{180}");
  }

  @Test
  void theJournalKeepsTheLatestFiveHundredEvents() {
    for (int i = 1; i <= 600; i++) {
      watched.journal.accept(Event.of(LogSettings.Level.WARN, "test", "number " + i));
    }
    assertThat(watched.journal.after(0)).hasSize(500);
    assertThat(watched.journal.after(598).values())
        .extracting(event -> event.message)
        .containsExactly("number 599", "number 600");
  }
}

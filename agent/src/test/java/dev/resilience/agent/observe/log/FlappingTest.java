package dev.resilience.agent.observe.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.stats.TransitionEvent;
import dev.resilience.agent.observe.Watched;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.read.InvalidRulesException;
import java.util.List;
import org.junit.jupiter.api.Test;

class FlappingTest {
  private final Watched watched =
      new Watched("rules: [{name: web, http: '*', circuitBreaker: true}]");
  private final Guard guard = watched.guard("a:80");
  private final Flapping flapping = new Flapping(watched.rulebook);

  FlappingTest() throws InvalidRulesException {}

  private List<String> warnings() {
    flapping.tick();
    return watched.recentEvents.after(0).values().stream()
        .filter(event -> event.type.equals("flapping"))
        .map(Event::toString)
        .toList();
  }

  @Test
  void theThirdOutageInTenMinutesGetsOneWarningThatNamesTheSettings() {
    watched.outage(guard);
    watched.outage(guard);
    assertThat(warnings()).isEmpty();

    watched.outage(guard);
    assertThat(warnings()).hasSize(1);
    watched.outage(guard);
    assertThat(warnings())
        .singleElement()
        .asString()
        .contains(
            "web (a:80)",
            "permittedNumberOfCallsInHalfOpenState (3)",
            "waitDurationInOpenState (auto)",
            "slidingWindowSize (20)",
            "failureRateThreshold (50%)");
  }

  @Test
  void oneLongOutageIsNotFlapping() {
    guard.plan().breaker.trip("a test");
    for (int round = 0; round < 10; round++) {
      watched.probe(guard, true);
    }
    assertThat(warnings()).isEmpty();
  }

  @Test
  void theDashboardsEventsLeaveOutRepeatedRoundsOfProbes() {
    CircuitBreaker breaker = guard.plan().breaker;
    breaker.trip("a test");
    for (int round = 0; round < 25; round++) {
      watched.clock.advanceNanos(breaker.nanosUntilProbe());
      breaker.admit().record(true, false, null);
    }
    assertThat(guard.transitions.count(State.HALF_OPEN, State.OPEN)).isEqualTo(25);
    assertThat(watched.recentEvents.after(0).values())
        .extracting(event -> TransitionEvent.transitionOf(event).to)
        .containsExactly(State.OPEN, State.HALF_OPEN, State.OPEN);
  }

  @Test
  void outagesFarApartAreNotFlapping() {
    for (int outage = 0; outage < 5; outage++) {
      watched.outage(guard);
      assertThat(warnings()).isEmpty();
      watched.clock.advanceMillis(300_000);
    }
  }
}

package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.policy.FakeClock;
import dev.resilience.agent.policy.Sections;
import java.util.ArrayList;
import java.util.List;

/** A breaker on a fake clock, and the log of its transitions. */
abstract class BreakerFixture {
  final FakeClock clock = new FakeClock();
  final List<Transition> transitions = new ArrayList<>();
  CircuitBreaker breaker;

  void given(String keys) {
    breaker = new CircuitBreaker(Sections.breaker(keys), clock, transitions::add);
  }

  /** Opens the breaker and lets the wait pass, so that the next call is a probe. */
  void givenReadyToProbe(String keys) {
    given(keys);
    breaker.trip("tripped");
    waitForProbe();
  }

  void waitForProbe() {
    clock.advanceNanos(breaker.nanosUntilProbe());
  }

  void succeedCalls(int count) {
    for (int i = 0; i < count; i++) {
      breaker.admit().record(false, false, null);
    }
  }

  void failCalls(int count) {
    for (int i = 0; i < count; i++) {
      breaker.admit().record(true, false, "HTTP 503");
    }
  }

  List<String> log() {
    return transitions.stream().map(Transition::toString).toList();
  }

  Transition lastTransition() {
    return transitions.get(transitions.size() - 1);
  }
}

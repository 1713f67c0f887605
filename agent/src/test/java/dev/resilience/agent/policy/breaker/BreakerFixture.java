package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.policy.FakeClock;
import dev.resilience.agent.policy.Sections;
import dev.resilience.rules.BreakerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A breaker on a fake clock, and the log of its transitions. */
abstract class BreakerFixture {
  final FakeClock clock = new FakeClock();
  final List<Transition> transitions = new ArrayList<>();
  CircuitBreaker breaker;

  /** The settings have a fixed wait of 30 s, unless the keys name another. */
  static BreakerSettings settings(String keys) {
    return Sections.breaker(
        keys.contains("waitDurationInOpenState") ? keys : "waitDurationInOpenState: 30s, " + keys);
  }

  void given(String keys) {
    breaker = new CircuitBreaker(settings(keys), clock, transitions::add, new Random(1));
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

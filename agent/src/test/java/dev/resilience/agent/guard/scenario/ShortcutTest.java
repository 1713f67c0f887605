package dev.resilience.agent.guard.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Histogram;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shortcut for healthy calls has to give the same outcomes and counts as the steps do. */
class ShortcutTest {
  private static final String BREAKER =
      "circuitBreaker: {slidingWindowSize: 4, minimumNumberOfCalls: 4, waitDurationInOpenState: 2s,"
          + " permittedNumberOfCallsInHalfOpenState: 2, slowCallDurationThreshold: 1s}, ";

  /** This limit is never reached, but a rule that has one takes no shortcut. */
  private static final String NO_SHORTCUT = ", rateLimiter: {limitForPeriod: 100000}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        BREAKER + "bulkhead: true, timeout: 3s",
        BREAKER + "bulkhead: {maxConcurrentCalls: auto}, fallback: [{value: x}]",
        "timeout: 3s",
        "bulkhead: {maxConcurrentCalls: 1}"
      })
  void seededCallsEndAlikeWithAndWithoutIt(String policies) {
    for (int seed = 0; seed < 10; seed++) {
      assertThat(history(policies, seed, true))
          .as("seed %d", seed)
          .isEqualTo(history(policies + NO_SHORTCUT, seed, false));
    }
  }

  private static List<String> history(String policies, int seed, boolean takesShortcut) {
    Random random = new Random(seed);
    List<String> history = new ArrayList<>();
    try (Scenario scenario = new Scenario(Driver.BLOCKING)) {
      Target stock = scenario.target("stock", policies);
      for (int call = 0; call < 60; call++) {
        Reply reply = random.nextInt(5) == 0 ? Reply.fails() : Reply.answers("ok");
        stock.will(
            reply.after(List.of(0, 5, 5, 5, 999, 1000, 1500, 3000, 9000).get(random.nextInt(9))));
        stock.admission = random.nextInt(6) == 0 ? Admission.UNDER_WAY : Admission.ORDINARY;
        history.add(stock.call() + " at " + scenario.millis() + " " + state(stock.guard()));
        scenario.pass(random.nextInt(700));
      }
      assertThat(stock.guard().traffic.countedAlone() > 0).isEqualTo(takesShortcut);
    }
    return history;
  }

  private static List<Object> state(Guard guard) {
    List<Object> state = new ArrayList<>(List.of(guard.isCircuitClosed(), guard.inFlight()));
    for (Count count : Count.values()) {
      state.add(guard.counters.get(count));
    }
    for (Verdict verdict : Verdict.values()) {
      Histogram latency = guard.traffic.latency(verdict);
      if (latency != null) {
        state.add(
            List.of(Arrays.toString(latency.counts()), latency.totalNanos(), latency.maxNanos()));
      }
    }
    return state;
  }
}

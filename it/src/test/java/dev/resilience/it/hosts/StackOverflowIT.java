package dev.resilience.it.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import legacy.hosts.Overflows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each bulkhead has one permit, so a single leak would reject every later call. */
class StackOverflowIT {
  private static final String RULES =
      """
      policies:
        single: {bulkhead: {maxConcurrentCalls: 1}, timeout: 1h}
      rules:
        - {name: down, method: legacy.hosts.Overflows.down, policy: single}
        - {name: across, method: legacy.hosts.Overflows.across, policy: single}
        - {name: leaf, method: legacy.hosts.Overflows.leaf, policy: single, circuitBreaker: {minimumNumberOfCalls: 100000, slidingWindowSize: 100000}}
      """;

  @Test
  void anOverflowThroughGuardedRecursionLeavesNoPermitOrFrameBehind() {
    try (App app = App.withRules(RULES).flags("-Xss512k").start()) {
      assertThat(app.repeat(20, Overflows.class, "recurseThenCall"))
          .allSatisfy(outcome -> assertThat(outcome.number()).isEqualTo(3));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOverflowAtAnyPointInsideTheAgentLeavesTheGuardWorking(boolean isFirstCall) {
    // The JVM says so whenever a class loads with too little stack left to call any agent.
    String noStack = "transform method call failed";
    try (App app = App.withRules(RULES).tolerating(noStack).flags("-Xss512k").start()) {
      if (!isFirstCall) {
        app.call(Overflows.class, "leaf").value();
      }
      assertThat(app.repeat(50, Overflows.class, "callAtTheEdge"))
          .allSatisfy(outcome -> assertThat(outcome.number()).isPositive());
      assertThat(app.call(Overflows.class, "leaf").number()).isOne();

      app.rewriteRules(RULES.replace("name: leaf,", "name: leaf, mode: forcedOpen,"));
      app.awaitLog("reloaded");
      assertThat(app.call(Overflows.class, "leaf").rejected()).isTrue();
    }
  }
}

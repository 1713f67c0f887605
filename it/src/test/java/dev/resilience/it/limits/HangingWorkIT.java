package dev.resilience.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import java.util.List;
import legacy.limits.Hanging;
import org.junit.jupiter.api.Test;

class HangingWorkIT {
  private static final String RULES =
      """
      rules:
        - name: fallback
          method: legacy.limits.Hanging.withFallback
          fallback: [{method: hang}]
        - name: retry
          method: legacy.limits.Hanging.withRetry
          retry: {idempotent: true, waitDuration: 1ms, budget: false}
        - {name: callback, method: legacy.limits.Hanging.withCallback, timeout: 300ms}
        - {name: other, method: legacy.limits.Hanging.other, timeout: 50ms}
      """;

  @Test
  void hangingFallbacksRetriesAndCallbacksDoNotDelayAnotherRulesTimeout() {
    try (App app = App.withRules(RULES).start()) {
      for (String hangIn : List.of("fallback", "retry", "callback")) {
        app.call(Hanging.class, "startCalls", hangIn).value();
        Eventually.until(
            "64 threads hang in a " + hangIn,
            () -> app.call(Hanging.class, "stuck").number() == 64);

        assertThat(app.call(Hanging.class, "awaitOther").text()).contains("timeout of 50");
      }
    }
  }
}

package dev.resilience.it.limits;

import static dev.resilience.it.limits.CappedRun.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import legacy.limits.Shortage;
import org.junit.jupiter.api.Test;

/** Every JVM here has a small heap, and ends at its first OutOfMemoryError. */
class LargeRulesIT {
  private static final String TOO_LARGE = "too large for this JVM";
  private static final String GOOD =
      "rules:\n- {name: call, method: legacy.limits.Shortage.call, mode: forcedOpen}\n";
  private static final String MANY_VALUES = "rules: []\nitems:\n" + "- 1\n".repeat(290_000);

  /** Each takes far more heap than its size suggests, in a way of its own. */
  private static final List<String> COSTLY =
      List.of(
          MANY_VALUES,
          "rules: [\n" + "[],[],[],[],[],[],[],[],[],[],\n".repeat(12_000) + "]",
          "%TAG ! tag:" + "x".repeat(100_000) + "\n---\n" + "- !a 1\n".repeat(2000),
          "rules:\n- {name: a, http: &all ["
              + lines(1000, i -> "h" + i + "/a/b,")
              + "]}\n"
              + lines(1000, i -> "- {name: r" + i + ", http: *all}"),
          "rules:\n" + lines(150, i -> "- {name: r" + i + ", http: h" + i + "/a".repeat(990) + "}"),
          "rules:\n- {name: a, http: a, recordExceptions: &all '"
              + "a.B,".repeat(999)
              + "a.B'}\n"
              + lines(2000, i -> "- {name: r" + i + ", http: a, recordExceptions: *all}"));

  private static Launch small(Launch launch) {
    return launch.flags("-Xmx32m", "-XX:+ExitOnOutOfMemoryError");
  }

  @Test
  void aFileOfAnyCostlyShapeIsRefusedAndTheLastGoodRulesStay() {
    try (App app = small(App.withRules(GOOD)).start()) {
      for (int i = 0; i < COSTLY.size(); i++) {
        app.rewriteRules(COSTLY.get(i));
        app.awaitLogLines(i + 1, "ERROR", TOO_LARGE);
      }
      assertThat(app.call(Shortage.class, "call").rejected()).isTrue();
    }
  }

  @Test
  void anApplicationStartsThoughItsFileIsTooLargeAndThenTakesThreeHundredRules() {
    try (App app = small(App.withRules(MANY_VALUES)).start()) {
      app.awaitLog("ERROR", TOO_LARGE, "-Xmx");

      String policies = "timeout: 2s, circuitBreaker: true, retry: {maxAttempts: 2}";
      app.rewriteRules(
          GOOD + lines(299, i -> "- {name: r" + i + ", http: h" + i + "/v1/**, " + policies + "}"));

      app.awaitLog("protecting with 300 rules");
    }
  }

  @Test
  void aFileThatNeedsMoreThanIsFreeIsRefusedUntilTheApplicationHasFreedIt() {
    try (App app = small(App.withRules(GOOD)).start()) {
      app.call(Shortage.class, "holdAllBut", 5).value();
      app.rewriteRules(GOOD + lines(800, i -> "- {name: r" + i + ", http: h" + i + "}"));
      app.awaitLog("ERROR", TOO_LARGE);

      app.call(Shortage.class, "release").value();

      app.awaitLog("reloaded", "801 rules");
    }
  }

  @Test
  void aUrlWithTooMuchIsRefusedAndItsNextGoodFileIsTaken() {
    AtomicReference<String> served = new AtomicReference<>(GOOD);
    try (Server server = Server.start()) {
      server.on("/rules.yml", request -> Reply.ok(served.get()));
      Launch launch = small(App.plain()).env("RESILIENCE_CACHE", "cache");
      try (App app = launch.agent(server.url("/rules.yml")).start()) {
        served.set(MANY_VALUES);
        app.awaitLog("ERROR", TOO_LARGE);
        assertThat(app.call(Shortage.class, "call").rejected()).isTrue();

        served.set("rules: []");
        app.awaitLog("reloaded");
        assertThat(app.call(Shortage.class, "call").text()).isEqualTo("ran");
      }
    }
  }
}

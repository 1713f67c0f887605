package dev.resilience.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import java.util.List;
import legacy.limits.Shortage;
import org.junit.jupiter.api.Test;

class ShortageIT {
  private static final String RULES =
      """
      admin: {port: 0}
      rules:
        - {name: call, method: legacy.limits.Shortage.call, mode: forcedOpen}
        - {name: never, method: legacy.limits.Shortage.never, timeout: 1s}
      """;

  /** The JVM itself complains when it has no heap in which to show a class to any agent. */
  private static App withSmallHeap() {
    return App.withRules(RULES).flags("-Xmx32m").tolerating("JPLISAgent.c").start();
  }

  @Test
  void reloadsTheLogAndEveryThreadOutliveAFullHeap() {
    try (App app = withSmallHeap()) {
      app.awaitLog("dashboard at");

      app.call(Shortage.class, "fillHeap").value();
      app.rewriteRules(RULES.replace("forcedOpen", "off"));

      app.awaitLog("reloaded");
      assertThat(app.call(Shortage.class, "call").text()).isEqualTo("ran");
      assertThat(app.threads())
          .contains(
              "resilience-rules",
              "resilience-ask",
              "resilience-housekeeper",
              "resilience-log",
              "resilience-admin",
              "resilience-watchdog");
    }
  }

  @Test
  void aTimeoutThatIsDueWhileTheHeapIsFullComesOnceThereIsRoom() {
    try (App app = withSmallHeap()) {
      assertThat(app.call(Shortage.class, "fillHeapDuringACall").text()).contains("timeout of 1s");
    }
  }

  @Test
  void classesAreInitializedAheadOfAFirstCallFromAFullStack() {
    try (App app =
        App.withRules(RULES).flags("-Xlog:class+init").tolerating("JPLISAgent.c").start()) {
      for (String unused :
          List.of("guard/deadline/Interrupts", "clients/method/fallback/MethodFallbacks")) {
        String line = "Initializing 'dev/resilience/agent/" + unused + "'";
        Eventually.until(line, () -> app.stdout().contains(line));
      }

      app.call(Shortage.class, "callFromAFullStack");

      assertThat(app.call(Shortage.class, "call").rejected()).isTrue();
    }
  }
}

package dev.resilience.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Running;
import dev.resilience.it.ops.Cli;
import java.nio.file.Path;
import legacy.safety.SharedThings;
import legacy.safety.Tally;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A call keeps its timeout when its rule goes, and that timeout must still harm nothing else. */
class LateStopsIT {
  private static final String RULES =
      "rules: [{name: nap, method: legacy.safety.SharedThings.napThenWrite, timeout: 6s}]";

  @Test
  void aTimeoutThatPassesAfterTheLastOneWasRemovedClosesNoChannel() {
    try (App app = App.withRules(RULES).start()) {
      Running call = napping(app, Long.MAX_VALUE);
      app.rewriteRules("rules: []");
      app.awaitLog("reloaded");

      assertThat(call.await().value()).isEqualTo(true);
    }
  }

  @Test
  void aTimeoutThatPassesAfterADetachClosesNoChannel(@TempDir Path desk) {
    try (App app = App.withRules(RULES).start()) {
      Running call = napping(app, 7_000);
      Cli.in(desk, "detach", app.pid()).succeeded();

      assertThat(call.await().value()).isEqualTo(true);
    }
  }

  private static Running napping(App app, long millis) {
    Running call = app.start(SharedThings.class, "staysOpen", millis);
    Eventually.until("the nap", () -> app.call(Tally.class, "of", "napping").number() == 1);
    return call;
  }
}

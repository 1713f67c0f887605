package dev.resilience.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import legacy.http.UrlHabits;
import legacy.ops.Callers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@code suggest} learns from a running JVM, and what its rules then do to that JVM. */
class SuggestIT {
  @AutoClose final Server server = Server.start();

  @AutoClose
  final App app =
      App.withRules(
              "rules: [{name: http, http: '*', mode: shadow, bulkhead: {maxConcurrentCalls: 25}}]")
          .start();

  @BeforeEach
  void makeEnoughCallsToSizeARule() {
    server.on("/quote", StartingRulesIT.oneAtATime());
    assertThat(app.call(Callers.class, "get", 1, 120, server.url("/quote")).texts()).isEmpty();
  }

  @Test
  void aBurstFarAboveTheWatchedTrafficPassesAndTheTargetKeepsOneRule() {
    String first = suggest();
    assertThat(first).contains("it takes 24h").doesNotContain("mode: enforce");
    assertThat(suggest()).isEqualTo(first);

    // How long a call takes on a busy machine is not the agent's doing.
    app.rewriteRules(
        first.replace("mode: shadow", "mode: enforce").replaceAll("timeout: \\w+", "timeout: 80s"));
    app.awaitLog("reloaded");
    assertThat(app.call(Callers.class, "get", 150, 2, server.url("/quote")).texts()).isEmpty();

    assertThat(suggest())
        .containsOnlyOnce("http: \"" + server.address())
        .contains("sized from 420 calls");
  }

  @Test
  void uploadsAndCallsThatAreStillInFlightAreCounted() {
    server.on("/upload", Reply.ok("stored"));
    assertThat(app.call(Callers.class, "upload", 16, 20, server.url("/upload")).texts()).isEmpty();
    assertThat(suggest())
        .contains("16 seen at once")
        .containsPattern("slowest ([2-9]|\\d\\d)[\\d.]*s");

    Gate gate = new Gate();
    server.on("/report", Reply.ok("done").after(gate));
    Running report = app.start(UrlHabits.class, "openStream", server.url("/report"));
    Eventually.until("it is the slowest", () -> suggest().contains("s and still in flight"));
    gate.open();
    report.await().value();
  }

  private String suggest() {
    return Cli.in(app.folder(), "suggest", app.pid()).succeeded();
  }
}

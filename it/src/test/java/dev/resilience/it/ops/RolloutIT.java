package dev.resilience.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import legacy.http.JdkHttp;
import legacy.jdbc.Sql;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The road of docs/rollout.md, on an application that was started with no agent. */
class RolloutIT {
  /** Far more than rate times latency. */
  private static final int BURST = 30;

  @AutoClose final Server server = Server.start();
  @AutoClose final H2 h2 = H2.start();
  @AutoClose final App app = App.plain().flags(Cli.ALLOW_ATTACH).jars("h2").start();
  private final Path desk = Build.newFolder();
  private final Path rules = desk.resolve("rules.yml");

  @Test
  void fromNoAgentToAnOpenBreakerAndBack() throws IOException {
    server.on("/quote", Reply.ok("42"));
    healthyTraffic("/before");
    Cli.in(desk, "init").succeeded();
    assertThat(Cli.in(desk, "attach", app.pid(), "rules.yml").succeeded())
        .isEqualTo("protecting with 2 rules from " + rules.toRealPath() + "\n");
    assertThat(Cli.in(desk, "suggest", app.pid()).succeeded())
        .contains("too little traffic seen: 0 healthy calls")
        .doesNotContain("mode: enforce");

    healthyTraffic("/shadow");
    assertThat(Cli.status(app, "http"))
        .containsEntry("MODE", "shadow")
        .containsEntry("CALLS", "130")
        .containsEntry("REJECTED", "0");

    String suggested = Cli.in(desk, "suggest", app.pid()).succeeded();
    String own = "http-" + server.address().replace(':', '-');
    assertThat(suggested)
        .contains("name: \"" + own, "30 seen at once", "name: \"database-", "all other targets")
        .contains("it takes 24h")
        .doesNotContain("retry", "mode: enforce");
    Files.writeString(desk.resolve("next.yml"), suggested);
    Cli checked = Cli.in(desk, "check", "next.yml");
    assertThat(checked.succeeded()).contains("ok: 4 rules");
    assertThat(checked.err()).isEmpty();
    // How long a call takes on a busy machine is not the agent's doing.
    suggested = suggested.replaceAll("timeout: \\w+", "timeout: 80s");
    suggested = suggested.replaceAll("mode: shadow .*24h.*", "mode: enforce");
    Files.writeString(rules, suggested);
    app.awaitLog("reloaded");
    healthyTraffic("/enforced");
    assertThat(Cli.status(app, own))
        .containsEntry("MODE", "enforce")
        .containsEntry("CALLS", "130")
        .containsEntry("REJECTED", "0");

    Files.writeString(
        rules, suggested.replaceFirst("    mode: enforce", "    inject: {status: 503}\n$0"));
    app.awaitLog(own, "fault injection is on");
    Eventually.until("calls are rejected", () -> quote().rejected());
    assertThat(Cli.status(app, own))
        .containsEntry("MODE", "enforce+inject")
        .containsEntry("STATE", "OPEN");

    Cli.in(desk, "detach", app.pid()).succeeded();
    assertThat(quote().text()).isEqualTo("200 42");
    Eventually.passes(() -> assertThat(app.threads()).noneMatch(name -> name.startsWith("resil")));
  }

  private Outcome quote() {
    return app.call(JdkHttp.class, "get", server.url("/quote"));
  }

  private void healthyTraffic(String burstPath) {
    Gate gate = new Gate();
    server.on(burstPath, Reply.ok("42").after(gate));
    List<Running> burst = app.startMany(BURST, JdkHttp.class, "get", server.url(burstPath));
    server.awaitRequests(burstPath, BURST);
    gate.open();
    assertThat(burst).extracting(call -> call.await().text()).containsOnly("200 42");
    for (int i = 0; i < 100; i++) {
      assertThat(quote().text()).isEqualTo("200 42");
    }
    app.repeat(50, Sql.class, "execute", h2.url("rollout"), "select 1").forEach(Outcome::value);
  }
}

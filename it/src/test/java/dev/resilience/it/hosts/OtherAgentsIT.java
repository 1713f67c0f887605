package dev.resilience.it.hosts;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Libraries;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import legacy.hosts.Orders;
import legacy.http.JdkHttp;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OtherAgentsIT {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void openTelemetryJacocoAndTheAgentAllWorkInEitherOrder(boolean oursFirst) {
    String ours = "-javaagent:" + Build.agentJar() + "=rules.yml";
    String telemetry =
        "-javaagent:"
            + Libraries.jars("io.opentelemetry.javaagent:opentelemetry-javaagent:2.34.0").get(0);
    String coverage =
        "-javaagent:"
            + Libraries.jars("org.jacoco:org.jacoco.agent:0.8.13:runtime").get(0)
            + "=includes=legacy.*";
    Launch launch =
        App.plain()
            .file("rules.yml", OrderRules.TEXT)
            .flags(oursFirst ? ours : telemetry, coverage, oursFirst ? telemetry : ours)
            .flags(
                "-Dotel.traces.exporter=none",
                "-Dotel.metrics.exporter=none",
                "-Dotel.logs.exporter=none",
                "-Dotel.java.enabled.resource.providers="
                    + "io.opentelemetry.sdk.autoconfigure.EnvironmentResourceProvider")
            .tolerating("Sharing is only supported for boot loader classes");

    try (App app = launch.start();
        Server server = Server.start()) {
      OrderRules.assertInForce(app);
      server.on("/flaky", Reply.status(503), Reply.ok("hello"));
      assertThat(app.call(JdkHttp.class, "get", server.url("/flaky")).text()).endsWith("hello");
      assertThat(server.requests("/flaky"))
          .hasSize(2)
          .allSatisfy(request -> assertThat(request.header("traceparent")).isNotNull());

      // Classes that all three have changed are transformed again.
      app.rewriteRules(
          "rules: [{name: closed, method: legacy.hosts.Orders.quote, mode: forcedOpen}]");
      app.awaitLog("reloaded");
      assertThat(app.call(Orders.class, "quote").rejected()).isTrue();
      assertThat(app.call(Orders.class, "suggest").text()).isEqualTo("personal");
      assertThat(app.logLines("as it is")).isEmpty();

      assertThat(app.endMain()).isZero();
      assertThat(app.folder().resolve("jacoco.exec"))
          .content(ISO_8859_1)
          .contains("legacy/hosts/Orders$FlakyPrices");
    }
  }
}

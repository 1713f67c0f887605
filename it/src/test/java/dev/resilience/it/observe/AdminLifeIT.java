package dev.resilience.it.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Server;
import java.net.ConnectException;
import java.util.List;
import legacy.startup.Greeter;
import legacy.startup.Surroundings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When the admin port opens and closes, and what it brings into the application's JVM. */
class AdminLifeIT {
  private static final String RULES =
      "rules: [{name: greeting, method: legacy.startup.Greeter.greet, circuitBreaker: true}]\n";

  @ParameterizedTest
  @ValueSource(ints = {8, 17, 25})
  void exportersLoadOnlyWhenAskedForAndLeaveLoggingAndMBeansAlone(int jdk) throws Exception {
    try (Server receiver = Server.start();
        App app = App.withRules(RULES).jdk(jdk).flags("-verbose:class").start()) {
      app.call(Greeter.class, "greet").value();
      assertThat(app.stdout())
          .contains("observe.ExportPart")
          .doesNotContain("micrometer", "observe.admin", "observe.otlp");

      app.rewriteRules(
          RULES + "admin: {port: 0}\notlp: {url: '%s', step: 1s}".formatted(receiver.url("/")));
      Web admin = Web.adminOf(app);
      for (String path : List.of("/metrics", "/health", "/guards")) {
        assertThat(admin.get(path)).contains("greeting");
      }
      receiver.awaitRequests("/v1/metrics", 1);
      assertThat(app.stdout())
          .contains("io.micrometer")
          .doesNotContain("java.util.logging.LogManager ", "javax.management.MBeanServerFactory ");
      assertThat(app.call(Surroundings.class, "nonDaemonThreads").texts()).containsExactly("main");

      app.rewriteRules(RULES);
      Eventually.passes(
          () -> assertThat(app.threads()).doesNotContain("resilience-admin", "resilience-otlp"));
      assertThatThrownBy(() -> admin.open("")).isInstanceOf(ConnectException.class);
    }
  }

  @Test
  void aBusyPortIsLoggedAndTakenOnceItIsFreeAndAReloadMovesIt() throws Exception {
    try (Server squatter = Server.start();
        App app = App.withRules(RULES + "admin: {port: " + squatter.port() + "}").start()) {
      app.awaitLog("ERROR", "cannot open the admin port " + squatter.address());
      assertThat(app.call(Greeter.class, "greet").returned()).isTrue();

      squatter.down();
      Web first = Web.adminOf(app);
      assertThat(first.port()).isEqualTo(squatter.port());
      assertThat(first.get("/health")).contains("CLOSED");
      assertThat(app.logLines("cannot open")).hasSize(1);

      app.rewriteRules(RULES + "admin: {port: 0, allowedHosts: [shop]}");
      Web second = Web.announcedBy(app.awaitLogLines(2, "dashboard at http://127.0.0.1:").get(1));
      assertThat(second.raw("GET /health HTTP/1.1\r\nHost: shop\r\n\r\n"))
          .startsWith("HTTP/1.1 200");
      Eventually.passes(
          () ->
              assertThatThrownBy(() -> first.open("").close())
                  .isInstanceOf(ConnectException.class));
      assertThat(app.endMain()).isZero();
    }
  }
}

package dev.resilience.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.UUID;
import legacy.limits.OwnSettings;
import org.junit.jupiter.api.Test;

class QuietStartIT {
  /** The test's web server stands in for a Redis that does not work. */
  private static final String EVERY_FEATURE =
      """
      admin: {port: 0}
      otlp: {url: "http://127.0.0.1:PORT/metrics", step: 1s}
      fleet: {redis: "redis://127.0.0.1:PORT"}
      log: {format: json}
      rules:
        - name: writes
          http: POST 127.0.0.1:PORT/orders
          timeout: 1s
          circuitBreaker: {healthCheck: /health}
          rateLimiter: {limitForPeriod: 10, fleet: true}
          fallback: [{queue: {directory: queue}}]
        - {name: sql, jdbc: "*", timeout: 1s}
        - {name: call, method: legacy.limits.Shortage.call, timeout: 1s}
      """;

  @Test
  void theApplicationCanStillMakeTheSettingsThatTheJvmReadsOnce() throws IOException {
    try (Server server = Server.start()) {
      String url = server.url("/rules.yml");
      String port = String.valueOf(URI.create(url).getPort());
      server.on("/rules.yml", request -> Reply.ok(EVERY_FEATURE.replace("PORT", port)));
      server.on("/metrics", request -> Reply.ok(""));
      try (Jvm app =
          App.plain()
              .env("RESILIENCE_CACHE", "cache")
              .agent(url)
              .run(OwnSettings.class.getName())) {
        server.awaitRequests("/rules.yml", 2);
        server.awaitRequests("/metrics", 1);

        Files.createFile(app.folder().resolve("go"));

        assertThat(app.awaitExit()).isZero();
        assertThat(app.stdout()).isEqualTo("[taken, 37, OwnLogManager, Pacific/Chatham]");
        UUID name = UUID.nameUUIDFromBytes(url.getBytes(StandardCharsets.UTF_8));
        assertThat(app.folder().resolve("cache/rules-" + name + ".yml")).exists();
      }
    }
  }
}

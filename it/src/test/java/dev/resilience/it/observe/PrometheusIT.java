package dev.resilience.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import legacy.http.JdkHttp;
import org.junit.jupiter.api.Test;

/** The shipped Grafana and alert files, against a real Prometheus that scrapes a real JVM. */
class PrometheusIT {
  private static final Path MONITORING = Path.of("../monitoring").toAbsolutePath();

  private static final String RULES =
      """
      admin: {port: 0}
      rules:
        - name: shop
          http: GET 127.0.0.1/shop
          circuitBreaker: {slidingWindowSize: 6, failureRateThreshold: 100%%, waitDurationInOpenState: 1s}
          bulkhead: {maxThreadPoolSize: 4}
          rateLimiter: {limitForPeriod: 1000}
          retry: {maxAttempts: 2, waitDuration: 1ms, budget: false}
          timeout: 60s
          fallback: [{response: {body: sorry}}]
        - {name: %s, http: 127.0.0.1/hostile, circuitBreaker: true, mode: shadow}
        - {name: drill, http: 127.0.0.1/drill, inject: {status: 503}}
      """
          .formatted(Hostile.RULE_IN_YAML);

  @Test
  void eachAlertFiresAndStaysQuietWhenItShould() throws Exception {
    try (Program promtool =
        new Program("promtool", "test", "rules", MONITORING + "/alerts-test.yml")) {
      promtool.succeeds("");
    }
    assertThat(found("alertname: (\\w+)", "alerts-test.yml"))
        .isEqualTo(found("alert: (\\w+)", "alerts.yml"));
  }

  @Test
  void anOutageFillsEveryPanelAndTheCountsAreTheServers() throws Exception {
    try (Server server = Server.start();
        App app = App.withRules(RULES).start();
        Program process = prometheusScraping(Web.adminOf(app))) {
      Web prometheus = process.listening("Listening on\" address=127.0.0.1:(\\d+)\\s");
      List<String> answers = new ArrayList<>();
      Supplier<String> call =
          () -> {
            answers.add(app.call(JdkHttp.class, "get", server.url("/shop")).text());
            return answers.get(answers.size() - 1);
          };
      server.on("/shop", Reply.ok("fine").after(Duration.ofMillis(5)));
      app.call(JdkHttp.class, "get", server.url("/hostile"));
      assertThat(call.get()).isEqualTo("200 fine");
      Eventually.until(
          "readiness", () -> prometheus.send("GET", "/-/ready", "").statusCode() == 200);
      awaitValue(prometheus, "resilience4j_circuitbreaker_state{name='shop', state='closed'}", 1);

      server.on("/shop", Reply.status(503));
      Eventually.until(
          "rejections by the open breaker",
          () ->
              call.get().equals("200 sorry")
                  && !query(
                          prometheus,
                          "resilience4j_circuitbreaker_state{state='open'} == 1 and on (name) resilience_rejections_total > 0")
                      .isEmpty());
      server.on("/shop", Reply.ok("fine").after(Duration.ofMillis(5)));
      Eventually.until(
          "recovery",
          () -> call.get().equals("200 fine") && !app.logLines("HALF_OPEN -> CLOSED").isEmpty());
      Stream.generate(call).limit(6).forEach(answer -> assertThat(answer).isEqualTo("200 fine"));

      int fine = Collections.frequency(answers, "200 fine");
      int seen = server.requests("/shop").size();
      String calls = "resilience4j_circuitbreaker_calls_seconds";
      awaitValue(prometheus, calls + "_count{name='shop', kind='successful'}", fine);
      awaitValue(prometheus, calls + "_count{name='shop', kind='failed'}", seen - fine);
      awaitValue(
          prometheus, calls + "_bucket{name='shop', kind='successful', le='0.004194304'}", 0);
      awaitValue(
          prometheus, calls + "_bucket{name='shop', kind='successful', le='68.719476736'}", fine);
      awaitValue(prometheus, "resilience_fallbacks_total{kind='response'}", answers.size() - fine);
      awaitValue(
          prometheus,
          "sum(resilience4j_retry_calls_total) + sum(resilience_retries_total{name='shop'})",
          seen);
      awaitValue(prometheus, "resilience_circuitbreaker_recovery_seconds_count", 1);

      List<String> panelQueries =
          Web.JSON
              .readTree(MONITORING.resolve("grafana-dashboard.json").toFile())
              .findValuesAsText("expr");
      assertThat(panelQueries).isNotEmpty();
      for (String panel : panelQueries) {
        String filled = panel.replaceAll("\\$__\\w+", "10m").replaceAll("\\$\\w+", ".*");
        assertThat(query(prometheus, filled))
            .as(panel)
            .anyMatch(series -> !series.at("/value/1").asText().equals("NaN"));
      }
      for (String selector : found("(resilience\\w+(?:\\{.*?})?)", "alerts.yml")) {
        assertThat(query(prometheus, selector)).as(selector).isNotEmpty();
      }
      assertThat(
              query(prometheus, "resilience4j_circuitbreaker_state{state='metrics_only'} == 1")
                  .findValuesAsText("name"))
          .containsExactly(Hostile.RULE);
      try (Program promtool = new Program("promtool", "check", "metrics")) {
        promtool.succeeds(Web.adminOf(app).get("/metrics"));
      }

      awaitValue(prometheus, "sum(resilience_injection_enabled)", 1);
      app.rewriteRules("rules: nonsense");
      awaitValue(prometheus, "resilience_rules_rejected", 1);
      app.rewriteRules("{admin: {port: 0}, rules: []}");
      awaitValue(prometheus, "resilience_rules_rejected", 0);
      awaitValue(prometheus, "count(resilience_reloads_total == 1)", 2);
      awaitValue(prometheus, "absent({name='shop'})", 1);
    }
  }

  private static Program prometheusScraping(Web admin) throws IOException {
    Path folder = Build.newFolder();
    Path config =
        Files.writeString(
            folder.resolve("prometheus.yml"),
            """
        scrape_configs:
          - {job_name: shop, scrape_interval: 300ms, static_configs: [{targets: ["127.0.0.1:%d"]}]}
        """
                .formatted(admin.port()));
    return new Program(
        "prometheus",
        "--config.file=" + config,
        "--storage.tsdb.path=" + folder.resolve("data"),
        "--web.listen-address=127.0.0.1:0");
  }

  private static JsonNode query(Web prometheus, String query)
      throws IOException, InterruptedException {
    return prometheus.json("/api/v1/query?query=" + Web.encode(query)).at("/data/result");
  }

  private static void awaitValue(Web prometheus, String query, int value) {
    Eventually.passes(
        () ->
            assertThat(query(prometheus, query))
                .as(query)
                .extracting(series -> series.at("/value/1").asText())
                .containsExactly(String.valueOf(value)));
  }

  private static Set<String> found(String pattern, String file) throws IOException {
    Set<String> found =
        Pattern.compile(pattern)
            .matcher(Files.readString(MONITORING.resolve(file)))
            .results()
            .map(match -> match.group(1))
            .collect(Collectors.toSet());
    assertThat(found).isNotEmpty();
    return found;
  }
}

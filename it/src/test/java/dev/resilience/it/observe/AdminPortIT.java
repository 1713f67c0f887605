package dev.resilience.it.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import legacy.http.JdkHttp;
import legacy.observe.Targets;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdminPortIT {
  @AutoClose static final Server server = Server.start();

  @AutoClose
  static final App app =
      App.withRules(
              """
      admin: {port: 0, allowedHosts: ["*.Shop.internal"]}
      policies:
        touchy: {circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}}
      rules:
        - {name: dead, http: 127.0.0.1/dead, policy: touchy}
        - {name: %s, http: 127.0.0.1/streamed, policy: touchy}
        - name: flappy
          http: 127.0.0.1/flappy
          circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1ms, permittedNumberOfCallsInHalfOpenState: 1}
      """
                  .formatted(Hostile.RULE_IN_YAML))
          .start();

  static final Web admin = Web.adminOf(app);

  @Test
  void healthAnswers200WithABreakerOpenAndNoPageShowsTheRequest() throws Exception {
    server.on("/dead", Reply.status(503).body("sesame"));
    app.repeat(3, JdkHttp.class, "get", server.url("/dead?token=sesame"));

    assertThat(admin.json("/health").get("status").asText()).isEqualTo("UP");
    assertThat(admin.json("/health").get("circuitBreakers"))
        .contains(
            Web.JSON.valueToTree(
                Map.of("rule", "dead", "target", server.address(), "state", "OPEN")));
    assertThat(admin.json("/guards").get("guards"))
        .filteredOn(guard -> guard.get("rule").asText().equals("dead"))
        .singleElement()
        .satisfies(
            guard -> {
              assertThat(guard.at("/counts/failed").asInt())
                  .isEqualTo(server.requests("/dead").size());
              assertThat(guard.at("/lastMinute/rejected").asInt()).isEqualTo(2);
              assertThat(guard.at("/breaker/reason").asText()).contains("HTTP 503");
            });
    for (String path : List.of("/health", "/guards", "/events", "/metrics")) {
      assertThat(admin.get(path)).contains("dead").doesNotContain("sesame");
    }
  }

  @Test
  void aTransitionIsStreamedAsOneEventAndAgainToAClientThatMissedIt() throws Exception {
    server.on("/streamed", Reply.status(503));
    JsonNode event;
    try (Socket live = admin.open("GET /events/stream HTTP/1.1\r\n\r\n")) {
      BufferedReader lines =
          new BufferedReader(new InputStreamReader(live.getInputStream(), UTF_8));
      assertThat(lines.readLine()).isEqualTo("HTTP/1.1 200 OK");
      app.call(JdkHttp.class, "get", server.url("/streamed"));
      event = nextTransition(lines);
    }
    assertThat(event.get("rule").asText()).isEqualTo(Hostile.RULE);
    assertThat(event.get("to").asText()).isEqualTo("OPEN");
    assertThat(admin.json("/events").get("events")).contains(event);
    try (Socket late =
        admin.open(
            "GET /events/stream HTTP/1.1\r\nLast-Event-ID: "
                + (event.get("id").asLong() - 1)
                + "\r\n\r\n")) {
      assertThat(
              nextTransition(
                  new BufferedReader(new InputStreamReader(late.getInputStream(), UTF_8))))
          .isEqualTo(event);
    }
  }

  private static JsonNode nextTransition(BufferedReader stream) throws IOException {
    return Web.JSON.readTree(
        stream
            .lines()
            .filter(line -> line.startsWith("data: ") && line.contains("\"transition\""))
            .findFirst()
            .orElseThrow()
            .substring(6));
  }

  @ParameterizedTest
  @CsvSource({
    "localhost:9464, 200",
    "LOCALHOST., 200",
    "10.1.2.3, 200",
    "'[::1]:80', 200",
    "a.shop.internal:1, 200",
    "evil.example, 403",
    "localhost.evil.example, 403",
    "127.0.0.1.evil.example, 403",
    "a.shop.internal.evil.example, 403",
    "<script>, 403"
  })
  void onlyAddressesAndAllowedNamesAreAnswered(String host, int status) throws IOException {
    assertThat(admin.raw("GET /health HTTP/1.1\r\nHost: " + host + "\r\n\r\n"))
        .startsWith("HTTP/1.1 " + status)
        .doesNotContain(host);
  }

  @ParameterizedTest
  @CsvSource({
    "POST /guards HTTP/1.1, 405",
    "DELETE / HTTP/1.1, 405",
    "GET /<script> HTTP/1.1, 404",
    "GET /../log/Log.class HTTP/1.1, 404",
    "GET /Pages.class HTTP/1.1, 404",
    "GET /history?rule=<script> HTTP/1.1, 404",
    "GET /history?rule=%zz HTTP/1.1, 400",
    "<script>, 400",
    "HEAD /metrics HTTP/1.0, 200"
  })
  void anOddRequestGetsAPlainAnswerThatRepeatsNothingOfIt(String line, int status)
      throws IOException {
    assertThat(admin.raw(line + "\r\n\r\n"))
        .startsWith("HTTP/1.1 " + status)
        .contains("text/plain")
        .doesNotContain("<script>", "# HELP");
  }

  @Test
  void aRequestPastTheLimitIsRefused() throws IOException {
    assertThat(admin.raw("GET /" + "x".repeat(20_000))).startsWith("HTTP/1.1 431");
  }

  @Test
  void stuckClientsHoldUpNobodyAndTheOldestAreDropped() throws Exception {
    List<String> requests =
        List.of(
            "",
            "GET /hea",
            "GET /uplot/uPlot.iife.min.js HTTP/1.1\r\n\r\n",
            "GET /events/stream HTTP/1.1\r\n\r\n");
    List<Socket> stuck = new ArrayList<>();
    int before = app.openSockets();
    try {
      for (int i = 0; i < 120; i++) {
        stuck.add(admin.open(requests.get(i % requests.size())));
      }
      assertThat(admin.get("/health")).contains("UP");
      assertThat(stuck.get(0).getInputStream().read()).isEqualTo(-1);
      // The latest are still there, so the answer did not wait for them to time out.
      assertThat(app.openSockets() - before).isBetween(32, 66);
      assertThat(app.threads())
          .filteredOn(name -> name.contains("admin"))
          .containsExactly("resilience-admin");
      assertThat(app.call(JdkHttp.class, "get", server.url("/")).text()).isEqualTo("200 ok");
    } finally {
      for (Socket socket : stuck) {
        socket.close();
      }
    }
  }

  @Test
  void largeAnswersThatNobodyReadsDoNotPileUpInTheHeap() throws Exception {
    String rules =
        "{admin: {port: 0}, rules: [{name: %s, jdbc: '*', circuitBreaker: true}]}"
            .formatted("long".repeat(40));
    try (App crowded = App.withRules(rules).jars("h2").start()) {
      crowded.call(Targets.class, "connectToMany", 500).value();
      Web port = Web.adminOf(crowded);
      try (Socket first = port.open("GET /metrics HTTP/1.1\r\n\r\n");
          Socket second = port.open("GET /metrics HTTP/1.1\r\n\r\n")) {
        int whole = port.get("/metrics").length();
        assertThat(whole).isGreaterThan(8 << 20);
        assertThat(first.getInputStream().readAllBytes().length).isLessThan(whole - 10_000);
        assertThat(second.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 200");
      }
    }
  }

  @Test
  void aSmallHeapLimitsTheGuardsThatHaveMetrics() throws Exception {
    String rules = "{admin: {port: 0}, rules: [{name: db, jdbc: '*', circuitBreaker: true}]}";
    try (App small = App.withRules(rules).jars("h2").flags("-Xmx40m").start()) {
      small.call(Targets.class, "connectToMany", 150).value();
      Web port = Web.adminOf(small);
      long metered =
          port.get("/metrics")
              .lines()
              .filter(line -> line.startsWith("resilience_waiting{"))
              .count();
      assertThat(metered).isBetween(1L, 149L);
      small.awaitLog("only " + metered + " guards have metrics", "-Xmx");
      assertThat(port.json("/guards").get("guards")).hasSize(150);
    }
  }

  @Test
  void theLogWarnsOfAFlappingBreaker() {
    server.on(
        "/flappy", request -> Reply.status(server.requests("/flappy").size() % 2 == 0 ? 200 : 503));
    Eventually.until(
        "six requests",
        () -> {
          app.call(JdkHttp.class, "get", server.url("/flappy"));
          return server.requests("/flappy").size() >= 6;
        });
    assertThat(app.awaitLog("flappy", "is flapping"))
        .contains("WARN", "waitDurationInOpenState (1ms)");
  }
}

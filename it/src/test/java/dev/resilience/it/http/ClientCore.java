package dev.resilience.it.http;

import static legacy.http.Ask.get;
import static legacy.http.Ask.post;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import legacy.http.Ask;
import legacy.http.Driver;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What every HTTP client does on every JDK, judged by what the server received. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ClientCore {
  private static final String RULES =
      """
      policies:
        retries: {retry: {maxAttempts: 3, waitDuration: 1ms, budget: false}}
      rules:
        - {name: retry, http: "127.0.0.1/retry/**", policy: retries}
        - name: breaker
          http: 127.0.0.1/breaker/**
          circuitBreaker: {slidingWindowSize: 4, minimumNumberOfCalls: 4, waitDurationInOpenState: 1h}
        - {name: bulkhead, http: "127.0.0.1/bulkhead/**", bulkhead: {maxConcurrentCalls: 1}}
        - {name: timeout, http: "127.0.0.1/timeout/**", timeout: 300ms}
        - name: response
          http: ["GET 127.0.0.1/response/**", "POST 127.0.0.1/response/**"]
          fallback: [{response: {status: 200, body: spare}}]
      """;

  /** The application looks up no other names. One of them has two addresses. */
  private static final String HOSTS =
      "127.0.0.1 localhost\n127.0.0.1 spare_1.test\n127.0.0.2 two.test\n127.0.0.1 two.test\n";

  @AutoClose final Server server = Server.start();
  @AutoClose final Server secure = Server.startHttps();
  @AutoClose App app;

  private final Launch launch =
      App.plain()
          .agent("rules.yml")
          .trustingTestKey()
          .file("hosts", HOSTS)
          .flags("-Djdk.net.hosts.file=hosts");
  String driver;
  private int jdk;

  /** Names the client's driver and its library sets. */
  protected final ClientCore use(Class<?> driverType, String... libs) {
    driver = driverType.getName();
    launch.jars(libs);
    return this;
  }

  final void libraries(String... coordinates) {
    launch.libraries(coordinates);
  }

  /** Uses a {@link CompiledDriver}. */
  final void compile(String name, String... libraries) {
    driver = "legacy.http." + name;
    launch.classPath(CompiledDriver.of(name, libraries));
  }

  /** Has the driver use a relocated copy of this library set. */
  final void shade(String libs) {
    driver = ShadedJar.driver(driver);
    launch.classPath(ShadedJar.of(libs));
  }

  public final void jdk(int version) {
    jdk = version;
  }

  /** Rules to follow the core's own, as entries of the same list. */
  String moreRules() {
    return "";
  }

  @BeforeAll
  final void startApplication() {
    app =
        (jdk == 0 ? launch : launch.jdk(jdk))
            .file("rules.yml", RULES + moreRules().indent(2))
            .start();
    // Loads the client's classes, so that no timeout is spent on that.
    assertThat(text(get(server.url("/retry/first")))).isEqualTo("200 ok");
    assertThat(text(get(secure.url("/retry/first")))).isEqualTo("200 ok");
  }

  /** Whether the client can send such a request. If not, the rest of the test is left out. */
  boolean canSend(Ask ask) {
    return true;
  }

  final Running start(Ask ask) {
    Assumptions.assumeTrue(canSend(ask));
    return app.start(Driver.class, "send", driver, ask);
  }

  final Outcome send(Ask ask) {
    return start(ask).await();
  }

  final String text(Ask ask) {
    return send(ask).text();
  }

  final List<Server> both() {
    return List.of(server, secure);
  }

  static void assertTimedOut(Outcome outcome) {
    assertThat(outcome.thrown(IOException.class).toString()).contains("timeout of 300ms passed");
  }

  @Test
  void aFailedGetIsSentAgainWithTheSameHeaders() {
    for (Server each : both()) {
      each.on("/retry/get", Reply.status(503).body("busy"), Reply.status(502), Reply.ok("hello"));
      assertThat(text(get(each.url("/retry/get?q=a%20b")).header("X-Order", "7")))
          .isEqualTo("200 hello");
      List<Request> requests = each.requests("/retry/get");
      assertThat(requests)
          .hasSize(3)
          .allMatch(request -> request.target().equals("/retry/get?q=a%20b"));
      assertThat(requests.get(2).headers())
          .isEqualTo(requests.get(0).headers())
          .containsEntry("X-Order", "7");
    }
  }

  @Test
  void aPostOnANewConnectionIsNotRepeatedByTheAgentNorByTheClient() {
    for (Reply reply :
        List.of(
            Reply.status(503).header("Retry-After", "0"),
            Reply.status(408),
            Reply.hangUp(),
            Reply.reset())) {
      try (Server shop = Server.start()) {
        shop.on("/retry/post", reply, Reply.ok("twice"));
        assertThat(send(post(shop.url("/retry/post"), "pay")).toString()).doesNotContain("twice");
        assertThat(shop.requests()).hasSize(1);
      }
    }
  }

  @Test
  void theBreakerCountsEachCallOnceAndThenStopsCallsBeforeTheyConnect() {
    try (Server failing = Server.start()) {
      failing.on("/breaker/a", Reply.status(500).header("Connection", "close"));
      String url = failing.url("/breaker/a");
      for (Ask ask : List.of(get(url), post(url, "x"), post(url, "x").streamed(), get(url))) {
        assertThat(text(ask)).isEqualTo("500");
      }
      app.awaitLog(failing.address(), "CLOSED -> OPEN, 4 of 4 calls failed", "HTTP 500");
      for (Ask ask : List.of(get(url), post(url, "x"), post(url, "x").streamed())) {
        assertThat(send(ask).thrown(ConnectException.class).message()).contains("circuit is open");
      }
      assertThat(failing.acceptedConnections()).isEqualTo(4);
    }
  }

  @Test
  void aFullBulkheadRejectsUntilItsCallEnds() {
    Gate gate = new Gate();
    secure.on("/bulkhead/a", Reply.ok("done").after(gate));
    Running first = start(post(secure.url("/bulkhead/a"), "x").streamed());
    secure.awaitRequests("/bulkhead/a", 1);
    Eventually.until("a rejection", () -> send(get(secure.url("/bulkhead/b"))).rejected());
    assertThat(send(post(secure.url("/bulkhead/a"), "x").streamed()).rejected()).isTrue();
    gate.open();
    assertThat(first.await().text()).isEqualTo("200 done");
    assertThat(text(get(secure.url("/bulkhead/a")))).isEqualTo("200 done");
    assertThat(secure.requests("/bulkhead/a")).hasSize(2);
  }

  @Test
  void aTimeoutFreesTheConnectionAndSetsOffNoResend() {
    for (Server each : both()) {
      send(get(each.url("/retry/pooled")));
      each.on("/timeout/a", Reply.hang());
      Outcome outcome =
          send(each == server ? post(each.url("/timeout/a"), "pay") : get(each.url("/timeout/a")));
      assertTimedOut(outcome);
      assertThat(outcome.leftInterrupted()).isFalse();
      each.awaitRequests("/timeout/a", 1);
      Eventually.until("the client has left", () -> each.inFlight("/timeout/a") == 0);
      assertThat(text(get(each.url("/retry/after")))).isEqualTo("200 ok");
      assertThat(each.requests("/timeout/a")).hasSize(1);
    }
  }

  @Test
  void theResponseFallbackAnswersForAFailureAndForAHostThatIsDown() {
    secure.on("/response/a", Reply.status(500).body("broken"));
    assertThat(text(get(secure.url("/response/a")))).isEqualTo("200 spare [response]");
    try (Server down = Server.start()) {
      down.down();
      String url = down.url("/response/a");
      for (Ask ask : List.of(get(url), post(url, "x"), post(url, "x").streamed())) {
        assertThat(text(ask)).isEqualTo("200 spare [response]");
      }
    }
  }
}

package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.util.List;
import legacy.http.JdkHttp;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test has its own server, so its own target and breaker. */
class HttpBreakerIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
      policies:
        small:
          circuitBreaker: {slidingWindowSize: 4, waitDurationInOpenState: 1h}
        watchful:
          circuitBreaker: {slowCallDurationThreshold: 200ms, waitDurationInOpenState: 1h}
      rules:
        - name: recovering
          http: 127.0.0.1/recovering
          policy: small
          circuitBreaker: {waitDurationInOpenState: 300ms, permittedNumberOfCallsInHalfOpenState: 2}
        - {name: hanging, http: 127.0.0.1/hanging, policy: watchful}
        - {name: walled, http: 127.0.0.1/walled, policy: watchful, bulkhead: {maxConcurrentCalls: 5}}
        - {name: together, http: 127.0.0.1/together, policy: small, per: rule}
        - {name: picky, http: 127.0.0.1/picky, policy: small, recordStatuses: [404]}
        - {name: web, http: "*", policy: small}
      """)
          .start();

  @AutoClose final Server server = Server.start();

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void aFailingHostGetsNoMoreRequestsAndAnotherIsUntouched(String get) {
    server.on("/", Reply.status(503));

    assertThat(app.repeat(4, JdkHttp.class, get, server.url("/")))
        .extracting(Outcome::text)
        .containsOnly("503");
    assertThat(app.repeat(10, JdkHttp.class, get, server.url("/")))
        .allMatch(outcome -> outcome.rejected() && outcome.thrown().is(IOException.class));

    assertThat(server.requests()).hasSize(4);
    assertThat(app.awaitLog("web (" + server.address() + "): CLOSED -> OPEN"))
        .contains("WARN", "4 of 4 calls failed", "last: HTTP 503");
    try (Server other = Server.start()) {
      assertThat(app.call(JdkHttp.class, get, other.url("/")).text()).isEqualTo("200 ok");
    }
  }

  @Test
  void anExistingCatchOfIoExceptionHandlesARejection() {
    server.down();
    assertThat(app.repeat(4, JdkHttp.class, "get", server.url("/"))).noneMatch(Outcome::rejected);

    assertThat(app.call(JdkHttp.class, "getOrApologise", server.url("/")).text())
        .startsWith(
            "sorry: resilience: web ("
                + server.address()
                + ") rejected the call: circuit is open, next probe in ");
  }

  @Test
  void recoveryIsLoggedFromOpenThroughHalfOpenToClosed() {
    String url = server.url("/recovering");
    server.on("/recovering", Reply.status(500));
    app.repeat(4, JdkHttp.class, "get", url);
    server.on("/recovering", Reply.ok("back"));

    Eventually.until("a probe passes", () -> app.call(JdkHttp.class, "get", url).returned());
    assertThat(app.repeat(5, JdkHttp.class, "get", url))
        .extracting(Outcome::text)
        .containsOnly("200 back");

    assertThat(app.awaitLogLines(3, server.address() + ")", " -> "))
        .satisfiesExactly(
            line -> assertThat(line).contains("CLOSED -> OPEN"),
            line -> assertThat(line).contains("OPEN -> HALF_OPEN, letting 2 probes through"),
            line -> assertThat(line).contains("HALF_OPEN -> CLOSED, 2 of 2 probes succeeded"));
  }

  @ParameterizedTest
  @CsvSource({
    "/hanging, 10, get",
    "/hanging, 10, getAsync",
    "/walled, 5, get",
    "/walled, 5, getAsync"
  })
  void aHostThatOnlyHangsOpensItsBreakerBeforeAnyCallReturns(String path, int callers, String get) {
    Gate gate = new Gate();
    server.on(path, Reply.ok("late").after(gate));
    List<Running> calls = app.startMany(callers, JdkHttp.class, get, server.url(path));

    app.awaitLog(server.address() + "): CLOSED -> OPEN");

    assertThat(calls).noneMatch(Running::isDone);
    assertThat(app.call(JdkHttp.class, get, server.url(path)).thrown().message())
        .contains("circuit is open");
    gate.open();
    assertThat(calls).extracting(call -> call.await().text()).containsOnly("200 late");
    assertThat(server.requests()).hasSize(callers);
  }

  @ParameterizedTest
  @CsvSource({"400, 8", "404, 8", "501, 8", "505, 8", "408, 4", "429, 4", "500, 4", "504, 4"})
  void onlyStatusesThatMeanTroubleTripIt(int status, int received) {
    server.on("/", Reply.status(status));

    app.repeat(8, JdkHttp.class, "get", server.url("/"));

    assertThat(server.requests()).hasSize(received);
  }

  @ParameterizedTest
  @CsvSource({"404, 4", "503, 8"})
  void recordStatusesReplacesTheDefaultList(int status, int received) {
    server.on("/picky", Reply.status(status));

    app.repeat(8, JdkHttp.class, "get", server.url("/picky"));

    assertThat(server.requests()).hasSize(received);
  }

  @Test
  void perRuleKeepsOneBreakerForAllHosts() {
    server.on("/together", Reply.status(503));
    app.repeat(4, JdkHttp.class, "get", server.url("/together"));

    try (Server other = Server.start()) {
      assertThat(app.call(JdkHttp.class, "get", other.url("/together"))).matches(Outcome::rejected);
      assertThat(other.requests()).isEmpty();
    }
  }

  @Test
  void aCallThatItsCallerInterruptsIsNotRecorded() {
    server.on("/", Reply.hang());
    for (int sent = 1; sent <= 4; sent++) {
      Running call = app.start(JdkHttp.class, "get", server.url("/"));
      server.awaitRequests("/", sent);
      call.interrupt();
      call.await().thrown(InterruptedException.class);
    }

    assertThat(app.call(JdkHttp.class, "get", server.url("/well")).text()).isEqualTo("200 ok");
  }
}

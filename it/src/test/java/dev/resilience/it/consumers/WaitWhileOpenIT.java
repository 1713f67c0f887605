package dev.resilience.it.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.brokers.Ports;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import legacy.consumers.BatchJob;
import legacy.http.Apache3Driver;
import legacy.http.Apache4Driver;
import legacy.http.Apache5AsyncDriver;
import legacy.http.Apache5Driver;
import legacy.http.Ask;
import legacy.http.Driver;
import legacy.http.JdkHttp;
import legacy.http.OkHttpDriver;
import legacy.http.UrlConnectionDriver;
import legacy.http.WebClientDriver;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test has its own server, and so its own breaker, which two failures open. */
class WaitWhileOpenIT {
  private static final String RULES =
      """
      policies:
        patient:
          circuitBreaker:
            slidingWindowSize: 2
            minimumNumberOfCalls: 2
            permittedNumberOfCallsInHalfOpenState: 1
            waitDurationInOpenState: 1h
            waitWhileOpen: 1h
      rules:
        - {name: held, http: 127.0.0.1/held, policy: patient}
        - name: brief
          http: 127.0.0.1/brief
          policy: patient
          circuitBreaker: {waitDurationInOpenState: 200ms}
          bulkhead: {maxConcurrentCalls: 2}
        - name: bounded
          http: 127.0.0.1/bounded
          policy: patient
          circuitBreaker: {waitWhileOpen: 300ms}
          fallback: [{response: {status: 200, body: later}}]
        - {name: shadowed, http: 127.0.0.1/shadowed, policy: patient, mode: shadow}
        - {name: clients, http: "127.0.0.1/clients/**", policy: patient, circuitBreaker: {waitDurationInOpenState: 10ms}}
        - name: database
          jdbc: "jdbc:h2:tcp:*"
          policy: patient
          circuitBreaker: {waitDurationInOpenState: 100ms}
        - {name: job, method: legacy.consumers.BatchJob.withDeadline, timeout: 2s}
      """;

  @AutoClose
  static final App app =
      App.withRules(RULES)
          .jars("h2", "apache3", "apache45", "apache55", "okhttp4", "webflux5")
          .start();

  @AutoClose final Server server = Server.start();

  private String open(App application, String path) {
    server.on(path, Reply.status(503));
    application.repeat(2, JdkHttp.class, "get", server.url(path));
    return server.url(path);
  }

  private void awaitWait(App application) {
    application.awaitLog(server.address(), "a call from thread", "waits for the circuit to close");
  }

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void aReadOutlastsAnyNumberOfFailedProbes(String get) {
    String url = open(app, "/brief");
    Running call = app.start(JdkHttp.class, get, url);

    server.awaitRequests("/brief", 2 + 4);
    server.on("/brief", Reply.ok("well"));

    assertThat(call.await().text()).isEqualTo("200 well");
    assertThat(app.awaitLog(server.address(), "-> CLOSED")).contains(" 0 calls rejected");
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        UrlConnectionDriver.class,
        UrlConnectionDriver.Connecting.class,
        Apache3Driver.class,
        Apache4Driver.Built.class,
        Apache5Driver.class,
        Apache5AsyncDriver.class,
        OkHttpDriver.class,
        OkHttpDriver.Enqueuing.class,
        WebClientDriver.class
      })
  void everyClientSendsAReadAgainAfterAFailedProbe(Class<?> driver) {
    String url = open(app, "/clients/read");
    server.on("/clients/read", Reply.status(503).body("busy"), Reply.ok("well"));

    assertThat(app.call(Driver.class, "send", driver.getName(), Ask.get(url)).text())
        .isEqualTo("200 well");
  }

  @Test
  void aConnectWaitsUntilTheDatabaseIsBack() throws SQLException {
    int port = Ports.free();
    String url = "jdbc:h2:tcp://127.0.0.1:" + port + "/mem:late";
    assertThat(app.repeat(2, BatchJob.class, "connect", url)).noneMatch(Outcome::returned);
    Running call = app.start(BatchJob.class, "connect", url);
    app.awaitLog("database (", "HALF_OPEN -> OPEN");

    org.h2.tools.Server database =
        org.h2.tools.Server.createTcpServer("-tcpPort", "" + port, "-ifNotExists").start();
    try {
      assertThat(call.await().value()).isEqualTo(true);
    } finally {
      database.stop();
    }
  }

  @Test
  void aFailedProbesBodyNeverReachesTheCallersHandler() {
    String url = open(app, "/brief");
    server.on("/brief", Reply.status(503).body("a long account of the failure"), Reply.ok("well"));

    assertThat(app.call(BatchJob.class, "download", url).text()).isEqualTo("well");
  }

  @Test
  void aReadGoesOnWaitingThroughAnOutageOf500s() {
    String url = open(app, "/brief");
    Reply error = Reply.status(500);
    server.on("/brief", error, error, error, error, Reply.status(200));

    assertThat(app.call(JdkHttp.class, "get", url).text()).startsWith("200");
    assertThat(server.requests()).hasSize(2 + 5);
  }

  @Test
  void aWriteThatFailsAsTheProbeIsNotSentAgain() {
    String url = open(app, "/brief");

    assertThat(app.call(BatchJob.class, "post", url).number()).isEqualTo(503);
    assertThat(server.requests()).hasSize(3);
  }

  @Test
  void callsThatHaveWaitedTakeTurnsAtTheBulkhead() {
    String url = open(app, "/brief");
    Running calls = app.start(BatchJob.class, "manyAtOnce", url, 20);
    awaitWait(app);
    app.awaitLog(server.address(), "HALF_OPEN -> OPEN");

    server.on("/brief", Reply.ok("well").after(Duration.ofMillis(10)));

    assertThat(calls.await().texts()).hasSize(20).containsOnly("200");
    assertThat(server.peakConcurrency()).isLessThanOrEqualTo(3);
  }

  @Test
  void anAsyncCallWaitsWithoutItsThreadAndCanBeCancelled() {
    String url = open(app, "/held");

    assertThat(app.call(BatchJob.class, "beginAndCancel", url).text()).isEqualTo("was waiting");
    assertThat(server.requests()).hasSize(2);
  }

  @Test
  void theFallbackAnswersWhenTheTimeIsUp() {
    Outcome outcome = app.call(JdkHttp.class, "get", open(app, "/bounded"));

    assertThat(outcome.text()).isEqualTo("200 later");
    assertThat(outcome.took()).isGreaterThanOrEqualTo(Duration.ofMillis(300));
  }

  @ParameterizedTest
  @ValueSource(strings = {"onEventLoop", "inTransaction"})
  void aCallerThatOthersDependOnIsRejectedAtOnce(String method) {
    assertThat(app.call(BatchJob.class, method, open(app, "/held")).rejected()).isTrue();
    assertThat(app.logLines(server.address(), "waits for")).isEmpty();
  }

  @Test
  void theWaitEndsBeforeTheTimeoutOfAnEnclosingCall() {
    Outcome outcome = app.call(BatchJob.class, "withDeadline", open(app, "/held"));

    assertThat(outcome.rejected()).as("%s", outcome).isTrue();
    awaitWait(app);
  }

  @Test
  void anInterruptEndsTheWait() {
    Running call = app.start(JdkHttp.class, "get", open(app, "/held"));
    awaitWait(app);

    call.interrupt();

    call.await().thrown(InterruptedException.class);
  }

  @Test
  void anApplicationWithoutABrokerHasNothingWovenForConsumers() {
    String rules = "rules: [{name: web, http: '*', circuitBreaker: true}]";
    App own = App.withRules(rules).jars("h2").start();
    try (own) {
      own.call(BatchJob.class, "inTransaction", server.url("/")).value();
    }

    assertThat(own.logLines("woven")).isNotEmpty().noneMatch(line -> line.contains("org.h2"));
  }

  @Test
  void aShadowRuleOnlyCountsTheWait() {
    assertThat(app.call(JdkHttp.class, "get", open(app, "/shadowed")).text()).isEqualTo("503");

    app.awaitLog(server.address(), "would have been 1 made to wait");
  }

  @Test
  void aWaitingCallFollowsEachReloadAndEndsAtShutdown() {
    App own = App.withRules(RULES).start();
    try (own) {
      String url = open(own, "/held");
      List<String> changes =
          List.of(
              RULES.replace("waitWhileOpen: 1h", "waitWhileOpen: false"),
              RULES.replace("held, policy", "held, mode: off, policy"));
      for (String changed : changes) {
        own.call(BatchJob.class, "begin", url).value();
        own.rewriteRules(changed);
        assertThat(own.call(BatchJob.class, "outcome").text())
            .contains(changed.contains("mode: off") ? "503" : "rejected the call");
        own.rewriteRules(RULES);
        own.awaitLogLines(2 * (changes.indexOf(changed) + 1), "reloaded");
      }
      own.call(BatchJob.class, "begin", url).value();
      own.call(BatchJob.class, "printOutcomeAtExit").value();
    }

    assertThat(own.stdout()).contains("rejected the call: circuit is open");
  }
}

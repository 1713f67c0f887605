package dev.resilience.it.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.util.ArrayList;
import java.util.List;
import legacy.http.JdkHttp;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * The default open wait in a real JVM. The policy's tests hold it to its times, on a fake clock.
 */
class QuickRecoveryIT {
  @AutoClose static final Server server = Server.start();

  @AutoClose
  static final App app =
      App.withRules(
              """
              policies:
                small: {timeout: 1h, circuitBreaker: {slidingWindowSize: 2}}
              rules:
                - {name: shadow, http: "%1$s/shadow", policy: small, mode: shadow}
                - {name: full, http: "%1$s/full", bulkhead: {maxConcurrentCalls: 2}, circuitBreaker: {slowCallDurationThreshold: 1s}}
                - {name: checked, http: "%1$s/checked", policy: small, circuitBreaker: {healthCheck: /health}}
                - {name: dead, http: "%1$s/dead", policy: small}
                - {name: busy, http: "%1$s/busy", policy: small}
                - {name: hung, http: "%1$s/hung", policy: small}
                - {name: relapse, http: "%1$s/relapse", policy: small}
              """
                  .formatted(server.address()))
          .start();

  private static Outcome get(String rule) {
    return app.call(JdkHttp.class, "get", server.url("/" + rule));
  }

  private static List<String> log(String rule, String text) {
    return app.logLines(rule + " (" + server.address() + "): ", text);
  }

  private static String open(String rule, Reply failure) {
    server.on("/" + rule, failure);
    get(rule);
    get(rule);
    return app.awaitLog(rule + " (" + server.address() + "): CLOSED -> OPEN");
  }

  private static void heal(String rule, int closings) {
    server.on("/" + rule, Reply.ok("well"));
    Eventually.until(
        "the breaker has closed",
        () -> {
          get(rule);
          return log(rule, "-> CLOSED").size() == closings;
        });
  }

  @Test
  void aDeadTargetIsProbedAboutOnceASecondAndOnlyTheFirstRoundIsLogged() {
    long began = System.nanoTime();
    assertThat(open("dead", Reply.status(503))).containsPattern("next probe in ([89]\\d\\dms|1s)");
    Eventually.until(
        "three probes have failed",
        () -> !get("dead").rejected() && server.requests("/dead").size() == 5);
    assertThat(System.nanoTime() - began).isGreaterThan(3 * 800_000_000L);

    heal("dead", 1);
    assertThat(log("dead", "HALF_OPEN -> OPEN")).hasSize(1);
    assertThat(app.repeat(20, JdkHttp.class, "get", server.url("/dead")))
        .allMatch(Outcome::returned);
  }

  @Test
  void retryAfterSetsTheWait() {
    assertThat(open("busy", Reply.status(503).header("Retry-After", "200")))
        .contains("next probe in 3m ");
    assertThat(get("busy").rejected()).isTrue();
  }

  @Test
  void probesGoOnThroughAHangUnderALongTimeoutWithThreeInFlightAtMost() {
    open("hung", Reply.status(503));
    server.on("/hung", Reply.hang());
    List<Running> calls = new ArrayList<>();
    Eventually.until(
        "a fourth probe has gone",
        () -> {
          calls.add(app.start(JdkHttp.class, "get", server.url("/hung")));
          return server.requests("/hung").size() >= 2 + 4;
        });
    heal("hung", 1);
    Eventually.passes(() -> assertThat(calls).filteredOn(call -> !call.isDone()).hasSize(2));
  }

  @Test
  void callsThatStillHangInEveryPermitKeepOutNeitherProbesNorLaterCalls() {
    server.on("/full", Reply.hang());
    app.startMany(2, JdkHttp.class, "get", server.url("/full"));
    app.awaitLog("all 2 calls in the bulkhead have hung");
    server.awaitRequests("/full", 2);
    heal("full", 1);
    assertThat(app.repeat(5, JdkHttp.class, "get", server.url("/full")))
        .allMatch(Outcome::returned);
    assertThat(server.inFlight("/full")).isEqualTo(2);

    Gate gate = new Gate();
    server.on("/full", Reply.ok("late").after(gate));
    List<Running> held = app.startMany(2, JdkHttp.class, "get", server.url("/full"));
    Eventually.until("both lent permits are in use", () -> server.inFlight("/full") == 4);
    assertThat(get("full").rejected()).isTrue();
    gate.open();
    held.forEach(Running::await);
  }

  @Test
  void aBreakerThatReopensSoonRampsUpWhenItNextCloses() {
    open("relapse", Reply.status(503));
    heal("relapse", 1);
    open("relapse", Reply.status(503));
    server.on("/relapse", Reply.ok("well"));
    Eventually.until(
        "a call is rejected on the ramp",
        () -> get("relapse").toString().contains("is ramping up"));
    Eventually.passes(
        () ->
            assertThat(app.repeat(20, JdkHttp.class, "get", server.url("/relapse")))
                .allMatch(Outcome::returned));
  }

  @Test
  void aHealthCheckThatHangsDoesNotHoldUpTheNext() {
    server.on("/health", Reply.hang(), Reply.ok("up"));
    open("checked", Reply.status(503));
    assertThat(app.awaitLog("checked (", "-> CLOSED")).contains("2 of 2 probes succeeded");
    assertThat(log("checked", "HALF_OPEN -> OPEN")).isEmpty();
    assertThat(server.requests("/checked")).hasSize(2);
  }

  @Test
  void aShadowBreakerClosesAgainAndChangesNoCall() {
    open("shadow", Reply.status(503));
    assertThat(get("shadow").returned()).isTrue();
    heal("shadow", 1);
    assertThat(log("shadow", "letting 1 probe through (shadow")).hasSize(1);
  }
}

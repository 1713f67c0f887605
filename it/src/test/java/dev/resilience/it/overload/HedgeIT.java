package dev.resilience.it.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import legacy.http.JdkHttp;
import legacy.overload.Lookups;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HedgeIT {
  @AutoClose static final Server server = Server.start();

  @AutoClose
  static final App app =
      App.withRules(
              """
              rules:
                - {name: budget, http: "%1$s/budget", hedge: {delay: 1ms}}
                - {name: tail, http: "%1$s/tail", hedge: true}
                - {name: full, http: "%1$s/full", hedge: {delay: 20ms}, bulkhead: {maxConcurrentCalls: 1}}
                - {name: shadow, http: "%1$s/shadow", hedge: {delay: 20ms}, mode: shadow}
                - {name: declared, http: "%1$s/declared", hedge: {delay: 20ms, idempotent: true}}
                - {name: pair, http: "%1$s/pair/**", hedge: {delay: 20ms}, bulkhead: {maxConcurrentCalls: 2}, per: rule}
                - {name: future, method: legacy.overload.Lookups.lookUp, cancelRunningFuture: true, hedge: {delay: 20ms, maxAttempts: 3, idempotent: true}}
                - {name: blocking, method: legacy.overload.Lookups.blocking, cancelRunningFuture: true, hedge: {idempotent: true}}
              """
                  .formatted(server.address()))
          .start();

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void aStalledGetIsOvertakenAndItsConnectionAndPermitAreReleased(String how) {
    for (int round = 0; round < 2; round++) {
      String path = "/pair/" + how + round;
      server.on(path, Reply.hang(), Reply.ok("second"));
      assertThat(app.call(JdkHttp.class, how, server.url(path)).text()).isEqualTo("200 second");
      assertThat(server.requests(path)).hasSize(2);
      Eventually.until("the loser is cancelled", () -> server.inFlight(path) == 0);
    }
  }

  @Test
  void aHedgeThatFailsLeavesTheFirstAttemptToAnswer(@TempDir Path folder) {
    Gate gate = new Gate();
    server.on(
        "/pair/fails",
        Reply.ok("first").after(gate),
        Reply.status(503).body("a much longer error page"));
    Running call =
        app.start(
            JdkHttp.class,
            "download",
            server.url("/pair/fails"),
            folder.resolve("file").toString());
    server.awaitRequests("/pair/fails", 2);
    gate.open();
    assertThat(call.await().text()).endsWith("first");
  }

  @Test
  void interruptingTheCallerCancelsEveryAttempt() {
    server.on("/pair/left", Reply.hang());
    Running call = app.start(JdkHttp.class, "get", server.url("/pair/left"));
    server.awaitRequests("/pair/left", 2);
    call.interrupt();
    call.await().thrown(InterruptedException.class);
    Eventually.until("both are cancelled", () -> server.inFlight("/pair/left") == 0);
  }

  @Test
  void aWriteIsHedgedOnlyIfDeclaredIdempotent() {
    server.on("/pair/write", Reply.ok("done").after(Duration.ofMillis(300)));
    app.call(JdkHttp.class, "post", server.url("/pair/write"), "x").text();
    app.call(JdkHttp.class, "put", server.url("/pair/write"), "x").text();
    assertThat(server.requests("/pair/write")).hasSize(2);

    server.on("/declared", Reply.hang(), Reply.ok("done"));
    assertThat(app.call(JdkHttp.class, "post", server.url("/declared"), "x").text())
        .isEqualTo("200 done");
  }

  @Test
  void aHedgeNeedsAPermitOfItsOwn() {
    server.on("/full", Reply.ok("only").after(Duration.ofMillis(300)));
    assertThat(app.call(JdkHttp.class, "get", server.url("/full")).text()).isEqualTo("200 only");
    assertThat(server.requests("/full")).hasSize(1);
  }

  @Test
  void hedgesDrawOnTheRetryBudget() {
    Gate gate = new Gate();
    server.on("/budget", Reply.ok("late").after(gate));
    List<Running> calls = app.startMany(30, JdkHttp.class, "get", server.url("/budget"));
    app.awaitLog("not retried for lack of budget");
    server.awaitRequests("/budget", 40);
    assertThat(server.requests("/budget")).hasSize(40);
    gate.open();
    calls.forEach(call -> assertThat(call.await().text()).isEqualTo("200 late"));
  }

  @Test
  void withNoDelayGivenItLearnsThe95thPercentile() {
    server.on("/tail", Reply.ok("quick"));
    app.repeat(25, JdkHttp.class, "get", server.url("/tail"));
    Eventually.until(
        "a slow request is overtaken",
        () -> {
          server.on("/tail", Reply.ok("slow").after(Duration.ofSeconds(1)), Reply.ok("hedge"));
          return app.call(JdkHttp.class, "get", server.url("/tail")).text().equals("200 hedge");
        });
  }

  @Test
  void aShadowOnlyCountsItsHedges() {
    server.on("/shadow", Reply.ok("only").after(Duration.ofMillis(200)));
    app.call(JdkHttp.class, "get", server.url("/shadow")).text();
    app.awaitLog("would have been 1 hedged");
    assertThat(server.requests("/shadow")).hasSize(1);
  }

  @Test
  void aMethodsFuturesRaceAndTheLosersAreCancelled() {
    assertThat(app.call(Lookups.class, "await").text()).isEqualTo("third");
    Eventually.until(
        "both are cancelled", () -> app.call(Lookups.class, "cancelled").number() == 2);
  }

  @Test
  void aCallThatCannotBeHedgedSaysSo() {
    assertThat(app.call(Lookups.class, "blocking").text()).isEqualTo("answer");
    app.awaitLog("blocking: hedge has no effect on legacy.overload.Lookups.blocking");
  }
}

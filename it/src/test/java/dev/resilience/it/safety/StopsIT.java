package dev.resilience.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import dev.resilience.it.harness.Signals;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import legacy.safety.Broker;
import legacy.safety.CleanUps;
import legacy.safety.Initializers;
import legacy.safety.SharedThings;
import legacy.safety.Tally;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StopsIT {
  @AutoClose static final Server server = Server.start();

  @AutoClose
  static final App app =
      App.withRules(
              """
              rules:
                - {name: timed, method: legacy.safety.Initializers.timedFirst, timeout: 100ms}
                - {name: parked, method: legacy.safety.Initializers.parkThenInitialize, timeout: 100ms}
                - {name: later, method: legacy.safety.Initializers.later, timeout: 100ms, fallback: [{value: stand-in}]}
                - {name: shut, method: legacy.safety.Initializers.shut, mode: forcedOpen, fallback: [{value: stand-in}]}
                - {name: drilled, method: legacy.safety.Initializers.drilled, inject: {exception: java.lang.IllegalStateException}}
                - {name: failing, method: legacy.safety.Initializers.failing, fallback: [{value: stand-in}]}
                - {name: pooled, method: legacy.safety.Initializers.Pooled.load, timeout: 1s, bulkhead: {maxThreadPoolSize: 1}}
                - {name: slow, http: "*/slow", timeout: 100ms}
                - {name: release, http: "*/release/*", mode: forcedOpen}
                - {name: cleaning, method: legacy.safety.CleanUps.hang*, timeout: 300ms}
                - {name: writing, method: legacy.safety.SharedThings.*ThenWrite, timeout: 100ms}
                - {name: cached, method: legacy.safety.SharedThings.cached, timeout: 100ms}
                - {name: hedged, method: legacy.safety.SharedThings.hedged, hedge: {delay: 10ms, idempotent: true}}
                - {name: narrow, method: legacy.safety.SharedThings.narrow, timeout: 300ms, bulkhead: {maxConcurrentCalls: 1}}
              """)
          .jars("h2")
          .start();

  @ParameterizedTest
  @ValueSource(strings = {"sleeps", "fetches", "awaits", "rejected", "injected", "pooled", "fails"})
  void aStaticInitializerIsNeverStoppedRejectedOrGivenAFallback(String which) {
    server.on("/slow", Reply.ok("late").after(Duration.ofMillis(600)));
    app.call(Initializers.class, "timedFirst", which, server.url("/slow"));

    assertThat(app.call(Initializers.class, "first", which, "").text()).isEqualTo("real");
  }

  @Test
  void theSameMethodsAreGuardedOutsideAnInitializer() {
    assertThat(app.call(Initializers.class, "shut").text()).isEqualTo("stand-in");
    assertThat(app.call(Initializers.class, "failing").text()).isEqualTo("stand-in");
    app.call(Initializers.class, "drilled").thrown(IllegalStateException.class);
  }

  /** The release goes to the host that hung, and through a rule that rejects all else. */
  @ParameterizedTest
  @ValueSource(strings = {"sleep", "request"})
  void aFinallyBlockCanSleepRunSqlAndSendARequestAfterAStop(String stopped) {
    server.on("/hang", Reply.hang());
    app.call(CleanUps.class, "prepare", server.url("/warm")).value();
    String hanging = stopped.equals("sleep") ? "" : server.url("/hang");

    Outcome outcome =
        app.call(
            CleanUps.class, "hangThenRelease", hanging, server.url("/release/" + stopped), stopped);

    assertThat(outcome.thrown().message()).contains("stopped the call");
    assertThat(app.call(CleanUps.class, "isReleased", stopped).value()).isEqualTo(true);
    assertThat(server.requests("/release/" + stopped)).hasSize(1);
  }

  @Test
  void aLoopThatSwallowsItsTimeoutGetsOneSecondInAllAndNotOneForEachCall() {
    server.on("/each", Reply.hang());
    app.call(CleanUps.class, "hangOnEach", server.url("/each"), 500).thrown();

    assertThat(app.call(Tally.class, "of", "swallowed").number()).isEqualTo(500);
    assertThat(server.requests("/each")).hasSizeBetween(1, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sleepThenWrite", "pollThenWrite"})
  void anInterruptThatTheApplicationSetsAgainClosesNoChannel(String method) {
    assertThat(app.call(SharedThings.class, "survivesStop", method).value()).isEqualTo(true);
  }

  @Test
  void anInterruptThatAWaitHasLeftOnTheThreadReachesNoInitializerOfANewClass() throws IOException {
    try (InputStream file =
        Initializers.class.getResourceAsStream("Initializers$AfterParking.class")) {
      assertThat(
              app.call(Initializers.class, "parkThenInitialize", file.readAllBytes())
                  .thrown()
                  .message())
          .contains("stopped the call");
    }

    assertThat(app.call(Tally.class, "of", "initialized after parking").number()).isOne();
  }

  @Test
  void aTimeoutLeavesAFutureThatOthersShareAlone() {
    assertThat(app.call(SharedThings.class, "await", "prices").thrown().message())
        .contains("stopped the call");

    assertThat(app.call(SharedThings.class, "complete", "prices").value()).isEqualTo(true);
    assertThat(app.call(SharedThings.class, "await", "prices").text()).isEqualTo("prices");
  }

  @Test
  void aHedgeThatWinsLeavesTheLosersFutureAlone() {
    assertThat(app.call(SharedThings.class, "awaitHedged").text()).isEqualTo("winner");
    assertThat(app.call(SharedThings.class, "complete", "loser").value()).isEqualTo(true);
  }

  @Test
  void aFutureThatRunsOnKeepsItsPermitUntilItEndsOrTenTimeoutsHavePassed() {
    app.call(SharedThings.class, "complete", "narrow-ready");
    app.call(SharedThings.class, "await", "narrow-ends").thrown();
    assertThat(app.call(SharedThings.class, "await", "narrow-ready").rejected()).isTrue();
    app.call(SharedThings.class, "complete", "narrow-ends");
    assertThat(app.call(SharedThings.class, "await", "narrow-ready").returned()).isTrue();

    app.call(SharedThings.class, "await", "narrow-never").thrown();
    Eventually.until(
        "the permit", () -> app.call(SharedThings.class, "await", "narrow-ready").returned());
  }

  @Test
  void withInterruptOnTimeoutOffAWaitRunsToItsEndAndStillCountsAsATimeout() {
    String rules =
        """
        rules:
          - {name: gentle, method: legacy.safety.SharedThings.sleepUndisturbed, timeout: 50ms, interruptOnTimeout: false, circuitBreaker: {slidingWindowSize: 1}}
        """;
    try (App gentle = App.withRules(rules).start()) {
      assertThat(gentle.call(SharedThings.class, "sleepUndisturbed").text()).isEqualTo("slept");
      gentle.awaitLog("gentle", "CLOSED -> OPEN", "timeout");
    }
  }

  @Test
  void aTimeoutInsideABrokersClientSparesTheConnectionButAListenersOwnCallIsStopped() {
    String rules =
        "rules: [{name: jms, method: [legacy.safety.Broker.send, legacy.safety.Broker.hang], timeout: 500ms}]";
    try (App sender =
            App.withRules(rules)
                .libraries(
                    "org.apache.activemq:activemq-broker:5.16.7", "org.slf4j:slf4j-nop:1.7.36")
                .start();
        Relay relay = Relay.to(sender.call(Broker.class, "start").number())) {
      sender.call(Broker.class, "connect", relay.port()).value();
      relay.silence();
      Running held = sender.start(Broker.class, "send");
      sender.awaitLog("a timeout does not stop a call inside ActiveMQ");
      relay.resume();

      assertThat(held.await().text()).isEqualTo("sent");
      assertThat(sender.call(Broker.class, "send").text()).isEqualTo("sent");
      assertThat(sender.call(Broker.class, "listenAndHang").text()).contains("stopped the call");
    }
  }

  @Test
  void timeInWhichTheJvmStoodStillDoesNotCountAgainstADependency() throws Exception {
    String rules =
        "rules: [{name: web, http: '*', timeout: 2s, circuitBreaker: {slidingWindowSize: 1, slowCallDurationThreshold: 1900ms}}]";
    Gate answer = new Gate();
    server.on("/paused", Reply.ok("fine").after(answer));
    try (App paused = App.withRules(rules).start()) {
      paused.call(CleanUps.class, "get", server.url("/warm")).value();
      Running call = paused.start(CleanUps.class, "get", server.url("/paused"));
      server.awaitRequests("/paused", 1);
      Signals.freeze(paused.pid());
      Thread.sleep(2500); // The length of the pause is what is under test.
      Signals.thaw(paused.pid());
      answer.open();

      assertThat(call.await().number()).isEqualTo(200);
      assertThat(paused.call(CleanUps.class, "get", server.url("/warm")).number()).isEqualTo(200);
    }
  }
}

package dev.resilience.it.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import java.util.List;
import legacy.reactive.Feeds;
import legacy.reactive.Hound;
import legacy.reactive.Subscribers;
import legacy.reactive.Web;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Methods that return publishers, and WebClient inside them. BlockHound watches every test. */
class ReactorIT {
  private static final String RULES =
      """
      policies:
        again: {retry: {maxAttempts: 3, waitDuration: 1ms, budget: false, idempotent: true}}
        two: {circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2, slowCallDurationThreshold: 1h, waitDurationInOpenState: 1h}}
      rules:
        - {name: retry, method: &all [legacy.reactive.Feeds.one*, legacy.reactive.Feeds.many*], when: {thread: "retry-*"}, policy: again}
        - {name: single, method: *all, when: {thread: "single-*"}, bulkhead: {maxConcurrentCalls: 1}, policy: two}
        - {name: breaker, method: *all, when: {thread: "breaker-*"}, policy: two}
        - {name: timeout, method: *all, when: {thread: "timeout-*"}, timeout: 600ms}
        - {name: hedge, method: *all, when: {thread: "hedge-*"}, hedge: {delay: 20ms, idempotent: true}}
        - {name: limit, method: *all, when: {thread: "limit-*"}, rateLimiter: {limitForPeriod: 2, limitRefreshPeriod: 1h}}
        - {name: shadow, method: *all, when: {thread: "shadow-*"}, mode: shadow, policy: two, retry: {idempotent: true}}
        - {name: reload, method: *all, when: {thread: "reload-*"}, mode: enforce}
        - {name: value, method: &two [legacy.reactive.Feeds.one, legacy.reactive.Feeds.many], when: {thread: "value-*"}, policy: again, fallback: [{value: spare}]}
        - {name: empty, method: legacy.reactive.Feeds.many, when: {thread: "empty-*"}, fallback: [{value: empty}]}
        - {name: last, method: *two, when: {thread: "last-*"}, fallback: [{lastGood: {sameForAllCallers: true}}]}
        - {name: spare-one, method: legacy.reactive.Feeds.one, when: {thread: "spare-*"}, fallback: [{method: spareOne}, {value: next}]}
        - {name: spare-many, method: legacy.reactive.Feeds.many, when: {thread: "spare-*"}, fallback: [{method: spareMany}, {value: next}]}
        - {name: web-retry, http: "127.0.0.1/retry/**", policy: again, timeout: 1m}
        - {name: web-open, http: "127.0.0.1/open/**", mode: forcedOpen}
        - {name: web-timeout, http: "127.0.0.1/timeout/**", timeout: 300ms}
        - {name: web-idle, http: "127.0.0.1/idle/**", idleTimeout: 600ms}
        - {name: web-hedge, http: "127.0.0.1/hedge/**", hedge: {delay: 20ms}}
        - {name: web-last, http: "127.0.0.1/last/**", fallback: [{lastGood: {}}]}
        - {name: web-queue, http: "POST 127.0.0.1/queue/**", retry: {idempotent: true, maxAttempts: 1}, fallback: [{queue: {directory: queue}}]}
        - name: web-flood
          http: 127.0.0.1/flood/**
          policy: again
          timeout: 1m
          bulkhead: {maxConcurrentCalls: 4, maxWaitDuration: 1m}
          rateLimiter: {limitForPeriod: 20, limitRefreshPeriod: 20ms, timeoutDuration: 1m}
      """;

  @AutoClose static final Server server = Server.start();

  @AutoClose
  static final App app =
      App.withRules(RULES)
          .jars("webflux6", "io.projectreactor.tools:blockhound:1.0.13.RELEASE")
          .flags(
              "-XX:+AllowRedefinitionToAddDeleteMethods",
              "-XX:+EnableDynamicAgentLoading",
              "-XX:+IgnoreUnrecognizedVMOptions",
              "-Xshare:off")
          .tolerating("AllowRedefinitionToAddDeleteMethods")
          .start();

  @BeforeAll
  static void installBlockHound() {
    app.call(Hound.class, "install").value();
    server.on("/retry/first", Reply.ok("first"));
    assertThat(web("read", "/retry/first")).isEqualTo("first");
    assertThat(read("retry", "many", "first:a")).isEqualTo("a");
  }

  @AfterAll
  static void theAgentNeverWaitedOnAnEventLoop() {
    app.call(Hound.class, "blockOnPurpose").value();
    List<String> caught = app.call(Hound.class, "caught").texts();
    assertThat(caught).anyMatch(call -> call.contains("Thread.sleep"));
    // Class files are read at a first call, and the JDK's executors and queues take short locks.
    assertThat(caught)
        .filteredOn(call -> call.contains("dev.resilience") && !call.contains("ClassFiles.read"))
        .filteredOn(
            call -> !call.matches(".*ReentrantLock.lock\\S* java.base/java.util.concurrent.*"))
        .isEmpty();
  }

  private static String read(String rule, String method, String script) {
    return app.call(Subscribers.class, "read", rule, method, script).text();
  }

  private static String web(String method, String path) {
    return app.call(Web.class, method, server.url(path)).text();
  }

  private static List<String> events(String script) {
    return app.call(Feeds.class, "events", script).texts();
  }

  private static void awaitEvent(String script, String event) {
    Eventually.passes(() -> assertThat(events(script)).contains(event));
  }

  @Test
  void eachSubscriptionIsACallAndAssemblyIsNone() {
    for (int i = 0; i < 3; i++) {
      app.call(Subscribers.class, "assemble", "one", "unused" + i).value();
    }
    assertThat(read("limit", "one", "limit:a")).isEqualTo("a");
    assertThat(read("limit", "oneLater", "limit:a"))
        .as("one permit, through a wrapper")
        .isEqualTo("a");
    assertThat(read("limit", "one", "limit:a")).contains("rejected the call: rate limit");
    assertThat(events("limit:a")).containsExactly("subscribe", "subscribe");
  }

  @Test
  void aRetrySubscribesAgainWithTheSubscribersContext() {
    assertThat(read("retry", "one", "mono:fail|fail|user")).isEqualTo("alice");
    assertThat(read("retry", "many", "flux:fail|fail|a,user")).isEqualTo("a alice");
    assertThat(read("retry", "one", "empty:fail|")).isEmpty();
    assertThat(read("retry", "oneLater", "spent:fail")).isEqualTo("error down");
    assertThat(events("spent:fail")).filteredOn("subscribe"::equals).hasSize(3);
  }

  @Test
  void aMethodThatTakesAPublisherIsNotRetried() {
    assertThat(read("retry", "manyOf", "upload:fail|a")).isEqualTo("error down");
    app.awaitLog("manyOf is not retried");
  }

  @Test
  void aStreamThatHasEmittedIsNeitherReplayedNorReplaced() {
    assertThat(read("value", "many", "emitted:a,fail|b")).isEqualTo("a error down");
    assertThat(events("emitted:a,fail|b")).containsOnlyOnce("subscribe");
  }

  @Test
  void aStreamThatFailsLateCountsAgainstTheBreaker() {
    assertThat(read("breaker", "many", "late:a,fail")).isEqualTo("a error down");
    assertThat(read("breaker", "many", "late:a,fail")).contains("circuit is open");
  }

  @Test
  void theSourceSeesTheSubscribersOwnDemand() {
    assertThat(read("retry", "manyNumbers", "demand")).isEqualTo("0 1 2");
    assertThat(events("demand")).containsExactly("request 3");
    assertThat(read("retry", "manyUntil", "unbounded")).isEqualTo("0 1 2");
  }

  @Test
  void aPermitIsHeldToTheEndAndCancellingFreesItAndIsNoFailure() {
    for (String script : List.of("one:hang", "many:hang", "many:a,hang", "one:again:hang")) {
      app.call(Subscribers.class, "open", "single", script.replaceFirst(":.*", ""), script).value();
      awaitEvent(script, script.contains("a,") ? "a" : "subscribe");
      assertThat(read("single", "one", "other:b")).contains("bulkhead is full");
      app.call(Subscribers.class, "cancel", script).value();
      awaitEvent(script, "cancel");
      Eventually.passes(() -> assertThat(read("single", "many", "other:b,c")).isEqualTo("b c"));
    }
  }

  @Test
  void aTimeoutBoundsTheWaitForTheFirstSignalAndCancelsTheSource() {
    for (String method : List.of("one", "many")) {
      assertThat(read("timeout", method, method + ":late:hang"))
          .contains("timeout of 600ms passed");
      awaitEvent(method + ":late:hang", "cancel");
    }
    assertThat(read("timeout", "many", "long:a,pause,b")).isEqualTo("a b");
  }

  @Test
  void aMonoIsHedgedAndAFluxSaysThatItIsNot() {
    assertThat(read("hedge", "one", "hedged:hang|b")).isEqualTo("b");
    awaitEvent("hedged:hang|b", "cancel");
    assertThat(read("hedge", "many", "hedged:a")).isEqualTo("a");
    app.awaitLog("hedge has no effect on legacy.reactive.Feeds.many");
  }

  @Test
  void fallbacksAnswerInTheMethodsOwnShape() {
    assertThat(read("value", "one", "fail")).isEqualTo("spare");
    assertThat(read("value", "many", "fail")).isEqualTo("spare");
    assertThat(read("empty", "many", "fail")).isEmpty();
    assertThat(read("spare", "one", "fail")).isEqualTo("alice");
    assertThat(read("spare", "many", "fail")).isEqualTo("x alice");
    assertThat(read("spare", "one", "nospare:fail")).isEqualTo("next");
    assertThat(read("spare", "many", "nospare:fail")).isEqualTo("next");
  }

  @Test
  void lastGoodKeepsOnlyWholeAnswers() {
    assertThat(List.of(read("last", "one", "a|fail"), read("last", "one", "a|fail")))
        .containsOnly("a");
    String script = "a,b|c,fail|fail";
    assertThat(
            List.of(
                read("last", "many", script),
                read("last", "many", script),
                read("last", "many", script)))
        .containsExactly("a b", "c error down", "a b");
  }

  @Test
  void aShadowRuleChangesNothingAndCountsAWrappedCallOnce() {
    assertThat(read("shadow", "oneLater", "shadow:fail")).isEqualTo("error down");
    assertThat(read("shadow", "many", "shadow:a,b")).isEqualTo("a b");
    app.awaitLog("shadow (", "CLOSED -> OPEN, 1 of 2", "shadow");
    assertThat(read("shadow", "manyNumbers", "shadow")).isEqualTo("0 1 2");
    assertThat(events("shadow:fail")).containsOnlyOnce("subscribe");
  }

  @Test
  void aPublisherThatWasAssembledBeforeAReloadFollowsTheNewRules() {
    assertThat(read("reload", "one", "kept:a")).isEqualTo("a");
    app.rewriteRules(RULES.replace("mode: enforce", "mode: forcedOpen"));
    Eventually.passes(() -> assertThat(read("reload", "one", "kept:a")).contains("forced open"));
  }

  @Test
  void retriesDoNotMultiplyBetweenAMethodAndTheWebClientInsideIt() {
    server.on("/retry/page", Reply.status(503));
    assertThat(read("retry", "onePage", server.url("/retry/page"))).contains("503");
    assertThat(server.requests("/retry/page")).hasSize(3);
  }

  @Test
  void webClientsRejectionsAndTimeoutsComeInItsOwnException() {
    server.on("/timeout/a", Reply.hang());
    assertThat(web("read", "/open/a"))
        .startsWith("WebClientRequestException: resilience: web-open (");
    assertThat(web("read", "/timeout/a"))
        .startsWith("WebClientRequestException")
        .contains("timeout of 300ms");
  }

  @Test
  void aSlowReaderIsNoStallButASilentServerIs() {
    server.on("/idle/whole", Reply.ok("12345").chunked());
    server.on("/idle/half", Reply.ok("12345").stallMidBody(new Gate()));
    assertThat(web("readLate", "/idle/whole")).isEqualTo("5");
    assertThat(web("read", "/idle/half")).contains("idle timeout of 600ms");
  }

  @Test
  void aRequestIsHedgedAndTheLoserCancelled() {
    server.on("/hedge/a", Reply.hang(), Reply.ok("second"));
    assertThat(web("read", "/hedge/a")).isEqualTo("second");
    Eventually.until("the loser has left", () -> server.inFlight("/hedge/a") == 0);
  }

  @Test
  void whatAConnectorTakesFromTheContextReachesRetriesButKeepsLastGoodOff() {
    server.on("/retry/me", Reply.status(503), Reply.ok("mine"));
    assertThat(app.call(Web.class, "readAs", server.url("/retry/me"), "alice").text())
        .isEqualTo("mine");
    assertThat(server.requests("/retry/me"))
        .extracting(request -> request.header("X-User"))
        .containsExactly("alice", "alice");
    server.on("/last/me", Reply.ok("alice's"), Reply.status(500));
    app.call(Web.class, "readAs", server.url("/last/me"), "alice").value();
    assertThat(app.call(Web.class, "readAs", server.url("/last/me"), "bob").text()).contains("500");
    server.on("/last/all", Reply.ok("public"), Reply.status(500));
    assertThat(List.of(web("read", "/last/all"), web("read", "/last/all"))).containsOnly("public");
  }

  @Test
  void aQueuedWriteIsDeliveredAsItsCodecWroteIt() {
    server.on("/queue/a", Reply.status(503), Reply.ok("stored"));
    assertThat(web("postForm", "/queue/a")).isEqualTo("null");
    List<Request> sent = server.awaitRequests("/queue/a", 2);
    assertThat(sent.get(1).body()).isEqualTo("item=7");
    assertThat(sent.get(1).header("Content-Type")).isEqualTo(sent.get(0).header("Content-Type"));
  }

  @Test
  void callsThatWaitForPermitsAllGetThrough() {
    assertThat(app.call(Web.class, "flood", server.url("/flood/a"), 300).number()).isEqualTo(300);
    assertThat(server.peakConcurrency("/flood/a")).isLessThanOrEqualTo(4);
  }
}

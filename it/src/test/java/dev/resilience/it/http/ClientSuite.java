package dev.resilience.it.http;

import static legacy.http.Ask.get;
import static legacy.http.Ask.post;
import static legacy.http.Ask.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import dev.resilience.it.harness.Tunnel;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import legacy.http.Ask;
import legacy.http.Driver;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** All that every HTTP client does, judged by what the server received. */
abstract class ClientSuite extends HealthyServerSuite {
  @AutoClose final Server backup = Server.start();
  @AutoClose final Server third = Server.start();

  /** The client's entry point, as a {@code method} rule names it. */
  abstract String api();

  /** Whether the client can be limited to one connection, which others then wait for. */
  boolean hasBoundedPool() {
    return false;
  }

  /** Whether a call ends at the response's head. If not, the body is a part of the attempt. */
  boolean answersAtHeaders() {
    return true;
  }

  /** Whether the application can cancel a request. */
  boolean canCancel() {
    return true;
  }

  /** Whether a timeout in a TLS handshake closes its socket, besides ending the call. */
  boolean closesHandshakes() {
    return true;
  }

  @Override
  String moreRules() {
    return super.moreRules()
        + """
        - {name: persistent, http: "127.0.0.1/persistent/**", retry: {maxAttempts: 51, waitDuration: 0, budget: false}}
        - {name: patient, http: "127.0.0.1/patient/**", retry: {maxAttempts: 1000, waitDuration: 30ms, enableExponentialBackoff: false, jitter: none, budget: false}}
        - {name: slow, http: "127.0.0.1/slow/**", timeout: 300ms, retry: {maxAttempts: 100, waitDuration: 0, budget: false}}
        - name: waiting
          http: 127.0.0.1/waiting/**
          retry: {waitDuration: 300ms, jitter: none}
          rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 1h}
        - {name: around, method: legacy.http.Driver.sendInMethod, timeout: 300ms}
        - {name: limit, http: "127.0.0.1/limit/**", rateLimiter: {limitForPeriod: 2, limitRefreshPeriod: 1h}}
        - {name: idle, http: "127.0.0.1/idle/**", idleTimeout: 300ms, circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 1}}
        - {name: inject, http: "127.0.0.1/inject/**", inject: {status: 503}, policy: retries}
        - name: probe
          http: 127.0.0.1/probe/**
          circuitBreaker: {slidingWindowSize: 1, minimumNumberOfCalls: 1, waitDurationInOpenState: 1ms, permittedNumberOfCallsInHalfOpenState: 1}
        - name: cancel
          http: 127.0.0.1/cancel/**
          policy: retries
          bulkhead: {maxConcurrentCalls: 1}
          circuitBreaker: {slidingWindowSize: 1, minimumNumberOfCalls: 1, waitDurationInOpenState: 1h}
        - name: given-up
          http: 127.0.0.1/given-up/**
          circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2, waitDurationInOpenState: 1h}
        - name: shadow
          http: 127.0.0.1/shadow/**
          mode: shadow
          policy: retries
          timeout: 1h
          idleTimeout: 1ms
          circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2}
          fallback: [{response: {status: 200, body: spare}}]
        - {name: measured, http: "127.0.0.1/measured/**", circuitBreaker: {minimumNumberOfCalls: 20}}
        - {name: batch, http: "127.0.0.1/when/**", when: {thread: "batch-*"}, mode: forcedOpen}
        - {name: tenant, http: "127.0.0.1/when/**", when: {header: {X-Tenant: "trial*"}}, mode: forcedOpen}
        - {name: lastGood, http: "127.0.0.1/last/**", fallback: [{lastGood: {maxAge: 1h}}]}
        - {name: alternate, http: "127.0.0.1/alternate/**", fallback: [{alternate: "%1$s"}]}
        - {name: underscore, http: "127.0.0.1/underscore", fallback: [{alternate: "http://spare_1.test:%7$d"}]}
        - {name: trusted, http: "127.0.0.1/trusted/**", fallback: [{alternate: {url: "%1$s", forwardCredentials: true}}]}
        - {name: late, http: "127.0.0.1/late/**", policy: retries, timeout: 300ms, fallback: [{alternate: "%1$s"}]}
        - {name: shut, http: "127.0.0.1/shut/**", mode: forcedOpen, timeout: 1s, fallback: [{alternate: "%1$s"}, {alternate: "%6$s/spare"}]}
        - {name: spares, http: "127.0.0.1/spares/**", timeout: 1s, fallback: [{alternate: "%1$s"}, {alternate: "%6$s/spare"}]}
        - {name: loop, http: "127.0.0.1/loop/**", fallback: [{alternate: "%4$s"}, {alternate: "%5$s"}, {alternate: "%6$s"}]}
        - {name: other-client, method: "%3$s", when: {header: {X-Api: "yes"}}, mode: forcedOpen}
        - {name: api, method: "%2$s", when: {header: {X-Api: "yes"}}, policy: retries}
        """
            .formatted(
                backup.url("/backup"),
                api(),
                api().startsWith("okhttp")
                    ? "java.net.http.HttpClient.send"
                    : "okhttp3.Call.execute",
                backup.url(""),
                server.url(""),
                third.url(""),
                backup.port());
  }

  @Test
  void attemptsAreExactAndTheCallerGetsTheLastResponse() {
    server.on("/retry/exact", Reply.status(503).header("Retry-After", "0").body("busy"));
    assertThat(text(get(server.url("/retry/exact")))).isEqualTo("503 busy");
    assertThat(server.requests("/retry/exact")).hasSize(3);
  }

  @Test
  void theClientsOwnResendsCountAsAttempts() {
    for (Server each : List.of(Server.start(), Server.startHttps())) {
      try (each) {
        send(get(each.url("/retry/pooled")));
        each.on("/retry/dropped", Reply.hangUp());
        send(get(each.url("/retry/dropped"))).thrown(IOException.class);
        assertThat(each.requests("/retry/dropped")).hasSize(3);
      }
    }
  }

  @Test
  void shadowRulesAndRulesWithoutRetryLeaveTheClientsResendsAlone() {
    List<String> seen = new ArrayList<>();
    for (String path : List.of("/unguarded/resend", "/shadow/resend", "/measured/resend")) {
      try (Server fresh = Server.start()) {
        send(get(fresh.url("/unguarded/pooled")));
        fresh.on(path, Reply.hangUp(), Reply.ok("again"));
        seen.add(send(get(fresh.url(path))).returned() + " " + fresh.requests(path).size());
      }
    }
    assertThat(seen).containsOnly(seen.get(0));
  }

  @Test
  void aShadowRuleChangesNoCallAndSaysWhatItWouldDo() {
    try (Server failing = Server.start()) {
      failing.on("/shadow/a", Reply.status(502).body("broken"));
      failing.on("/unguarded/a", Reply.status(502).body("broken"));
      for (int i = 0; i < 3; i++) {
        assertThat(text(put(failing.url("/shadow/a"), "x"))).isEqualTo("502 broken");
      }
      app.awaitLog(failing.address(), "CLOSED -> OPEN, 2 of 2", "shadow");
      send(put(failing.url("/unguarded/a"), "x"));
      assertThat(failing.requests())
          .hasSize(4)
          .allMatch(request -> request.headers().equals(failing.requests().get(3).headers()));
    }
    try (Server down = Server.start()) {
      down.down();
      for (int i = 0; i < 2; i++) {
        send(post(down.url("/shadow/a"), "x")).thrown(ConnectException.class);
      }
      app.awaitLog(down.address(), "CLOSED -> OPEN, 2 of 2", "shadow");
    }
  }

  @Test
  void aBodyIsSentAgainWholeUnlessItIsStreamed() {
    for (String name : List.of("put", "keyed", "streamed")) {
      secure.on("/retry/" + name, Reply.status(503), Reply.ok("stored"));
    }
    assertThat(text(put(secure.url("/retry/put"), "one"))).isEqualTo("200 stored");
    assertThat(text(post(secure.url("/retry/keyed"), "two").header("Idempotency-Key", "k")))
        .isEqualTo("200 stored");
    assertThat(text(put(secure.url("/retry/streamed"), "three").streamed())).isEqualTo("503");
    assertThat(secure.requests("/retry/put"))
        .extracting(Request::body)
        .containsExactly("one", "one");
    assertThat(secure.requests("/retry/keyed"))
        .extracting(Request::body)
        .containsExactly("two", "two");
    assertThat(secure.requests("/retry/streamed"))
        .extracting(Request::body)
        .containsExactly("three");
  }

  @Test
  void aWriteThatMayStillBeRunningIsNeitherRetriedNorSentToTheAlternate() {
    for (Reply reply : List.of(Reply.status(502), Reply.status(504), Reply.reset(), Reply.hang())) {
      try (Server store = Server.start()) {
        store.on("/late/a", reply, Reply.ok("twice"));
        assertThat(send(put(store.url("/late/a"), "v1").header("If-Match", "*")).toString())
            .doesNotContain("twice");
        store.awaitRequests("/late/a", 1);
        assertThat(store.requests()).hasSize(1);
      }
    }
    assertThat(backup.requests("/backup/late/a")).isEmpty();
  }

  @Test
  void aBodyThatCanBeReadOnlyOnceIsNotSentAgainInsideTheClientsOwnWrapper() {
    server.on("/retry/wrapped", Reply.status(503), Reply.ok("stored"));
    assertThat(text(put(server.url("/retry/wrapped"), "document").wrapped())).isEqualTo("503");
    assertThat(server.requests("/retry/wrapped"))
        .extracting(Request::body)
        .singleElement()
        .asString()
        .contains("document");
  }

  @Test
  void aKeyOrAPreconditionLetsAWriteThatMayStillBeRunningBeRetried() {
    Map.of("Idempotency-Key", "k", "If-Match", "\"7\"", "If-None-Match", "*")
        .forEach(
            (name, value) -> {
              server.on("/retry/" + name, Reply.status(504), Reply.ok("stored"));
              assertThat(text(put(server.url("/retry/" + name), "v1").header(name, value)))
                  .isEqualTo("200 stored");
            });
  }

  @Test
  void alternatesThatNameEachOtherGetTheCallOnceEach() {
    List.of(server, backup, third).forEach(each -> each.on("/loop/a", Reply.status(500)));
    assertThat(text(get(server.url("/loop/a")))).isEqualTo("500");
    assertThat(List.of(server, backup, third))
        .allMatch(each -> each.requests("/loop/a").size() == 1);
  }

  @Test
  void aWriteGoesToASecondAlternateOnlyIfTheFirstHasFinishedWithIt() {
    server.on("/loop/put", Reply.status(500));
    backup.on("/loop/put", Reply.status(504), Reply.status(500));
    assertThat(text(put(server.url("/loop/put"), "v1"))).isEqualTo("500");
    assertThat(third.requests("/loop/put")).isEmpty();
    assertThat(text(put(server.url("/loop/put"), "v2"))).isEqualTo("200 ok [alternate]");
    try (Server down = Server.start()) {
      down.down();
      backup.on("/loop/post", Reply.status(500));
      assertThat(text(post(down.url("/loop/post"), "pay"))).isEqualTo("500 [alternate]");
      assertThat(backup.requests("/loop/post")).hasSize(1);
      assertThat(server.requests("/loop/post")).isEmpty();
      assertThat(third.requests("/loop/post")).isEmpty();
    }
  }

  @Test
  void aRejectedWriteThatMayHaveReachedTheAlternateIsNotReportedAsUnsent() {
    backup.on("/backup/shut/a", Reply.status(504).body("lost"));
    assertThat(text(post(server.url("/shut/a"), "pay"))).isEqualTo("504 lost [alternate]");
    assertThat(backup.requests("/backup/shut/a")).hasSize(1);

    backup.on("/backup/shut/keyed", Reply.status(504));
    third.on("/spare/shut/keyed", Reply.status(502));
    Outcome keyed = send(post(server.url("/shut/keyed"), "pay").header("Idempotency-Key", "k"));
    assertMayHaveArrived(keyed);
    assertThat(keyed.thrown().toString()).contains("the alternate answered HTTP 502");
  }

  @Test
  void aRejectedWriteThatHangsAtTheAlternateGoesToNoOther() {
    assumeTrue(runsSlowTests());
    backup.on("/backup/shut/b", Reply.hang());
    assertMayHaveArrived(send(post(server.url("/shut/b"), "pay")));
    assertThat(backup.requests("/backup/shut/b")).hasSize(1);
    assertThat(third.requests("/spare/shut/b")).isEmpty();
  }

  private static void assertMayHaveArrived(Outcome outcome) {
    outcome.thrown(IOException.class);
    assertThat(outcome.rejected()).isFalse();
  }

  @Test
  void aPostThatNeverLeftGoesToTheAlternate() {
    try (Server down = Server.start()) {
      down.down();
      assertThat(text(post(down.url("/alternate/pay?n=1"), "pay"))).isEqualTo("200 ok [alternate]");
      assertThat(backup.requests("/backup/alternate/pay"))
          .extracting(request -> request.method() + " " + request.target() + " " + request.body())
          .containsExactly("POST /backup/alternate/pay?n=1 pay");
    }
  }

  @Test
  void aRefusedConnectionAfterARedirectOrAResendDoesNotShowThatAPostNeverLeft() {
    try (Server down = Server.start();
        Server dying = Server.start()) {
      down.down();
      server.on("/alternate/moved", Reply.status(303).header("Location", down.url("/next")));
      send(post(server.url("/alternate/moved"), "pay"));
      assertThat(server.requests("/alternate/moved")).hasSize(1);
      send(get(dying.url("/unguarded/pooled")));
      dying.on(
          "/alternate/moved",
          request -> {
            dying.down();
            return Reply.hangUp();
          });
      send(post(dying.url("/alternate/moved"), "pay")).thrown(IOException.class);
      assertThat(backup.requests("/backup/alternate/moved")).isEmpty();
    }
  }

  @Test
  void aRetryStartsFromTheAddressThatWasAskedFor() {
    server.on("/retry/old", Reply.status(302).header("Location", server.url("/retry/new")));
    server.on("/retry/new", Reply.status(503), Reply.ok("moved"));
    assertThat(text(get(server.url("/retry/old")))).isEqualTo("200 moved");
    assertThat(server.requests("/retry/old")).hasSize(2);
    assertThat(server.requests("/retry/new")).hasSize(2);
  }

  @Test
  void throughAProxyTheRuleIsTheTargets() {
    try (Server proxy = Server.start();
        Tunnel tunnel = Tunnel.to(secure.port())) {
      proxy.on("/retry/proxied", Reply.status(503), Reply.ok("proxied"));
      assertThat(text(get(server.url("/retry/proxied")).proxy(proxy.port())))
          .isEqualTo("200 proxied");
      assertThat(proxy.requests())
          .extracting(Request::target)
          .containsExactly(server.url("/retry/proxied"), server.url("/retry/proxied"));
      assertThat(
              send(get(server.url("/when/a")).proxy(proxy.port()).onThread("batch-1"))
                  .thrown()
                  .message())
          .contains(server.address());
      secure.on(
          "/retry/tunnelled",
          Reply.status(503).header("Connection", "close"),
          Reply.ok("tunnelled"));
      assertThat(text(get(secure.url("/retry/tunnelled")).proxy(tunnel.port())))
          .isEqualTo("200 tunnelled");
      assertThat(tunnel.acceptedConnections()).isEqualTo(2);
    }
  }

  @Test
  void aPoolOfOneSurvivesFiftyRetries() {
    try (Server busy = Server.start()) {
      AtomicInteger count = new AtomicInteger();
      busy.on(
          "/persistent/a",
          request ->
              count.incrementAndGet() <= 50 ? Reply.status(503).body("busy") : Reply.ok("at last"));
      assertThat(text(get(busy.url("/persistent/a")).poolOfOne())).isEqualTo("200 at last");
      assertThat(count).hasValue(51);
      Eventually.until("connections are given back", () -> busy.openConnections() <= 5);
    }
  }

  @Test
  void aResponseThatIsKeptDuringAWaitHoldsNoConnectionAndStaysWhole() {
    server.on("/waiting/a", Reply.status(503).body("come back later"));
    assertThat(text(get(server.url("/waiting/a")).poolOfOne())).isEqualTo("503 come back later");
    server.on(
        "/patient/a",
        request ->
            server.requests("/unguarded/other").isEmpty()
                ? Reply.status(503).body("busy")
                : Reply.ok("done"));
    Running waiting = start(get(server.url("/patient/a")).poolOfOne());
    server.awaitRequests("/patient/a", 1);
    assertThat(text(get(server.url("/unguarded/other")).poolOfOne())).isEqualTo("200 ok");
    assertThat(waiting.await().text()).isEqualTo("200 done");
  }

  @Test
  void anErrorBodyThatStallsDoesNotHoldUpTheRetry() {
    String path = answersAtHeaders() ? "/retry/stalled" : "/slow/stalled";
    server.on(
        path, Reply.status(503).body("never whole").stallMidBody(new Gate()), Reply.ok("fine"));
    assertThat(text(get(server.url(path)).poolOfOne())).isEqualTo("200 fine");
  }

  @Test
  void anAttemptThatTimedOutIsRetried() {
    server.on("/slow/a", Reply.hang(), Reply.ok("quick"));
    assertThat(text(get(server.url("/slow/a")).poolOfOne())).isEqualTo("200 quick");
    Eventually.until("the client has left", () -> server.inFlight("/slow/a") == 0);
  }

  @Test
  void aTimeoutEndsAConnectAHandshakeAndAWaitForThePool() throws IOException {
    Gate gate = new Gate();
    server.on("/unguarded/hog", Reply.ok("done").after(gate));
    try (Relay silent = Relay.to(secure.port());
        Backlog full = new Backlog()) {
      silent.silence();
      List<Running> calls = new ArrayList<>();
      calls.add(start(get("https://" + silent.address() + "/timeout/b")));
      calls.add(start(get("http://" + full.address() + "/timeout/b")));
      Running hog = start(get(server.url("/unguarded/hog")).poolOfOne());
      server.awaitRequests("/unguarded/hog", 1);
      if (hasBoundedPool()) {
        calls.add(start(get(server.url("/timeout/b")).poolOfOne()));
      }
      calls.forEach(call -> assertTimedOut(call.await()));
      if (closesHandshakes()) {
        Eventually.until("the handshake is given up", () -> silent.openConnections() == 0);
      }
      gate.open();
      assertThat(hog.await().text()).isEqualTo("200 done");
      assertThat(text(get(server.url("/retry/after")).poolOfOne())).isEqualTo("200 ok");
      assertThat(server.requests("/timeout/b")).isEmpty();
    }
  }

  @Test
  void theTimeoutOfAMethodStopsTheRequestInsideItAndSetsOffNoResend() {
    send(get(server.url("/unguarded/pooled")));
    server.on("/unguarded/inside", Reply.hang());
    Outcome outcome =
        app.call(Driver.class, "sendInMethod", driver, get(server.url("/unguarded/inside")));
    assertThat(outcome.thrown().message()).contains("timeout");
    server.awaitRequests("/unguarded/inside", 1);
    Eventually.until("the client has left", () -> server.inFlight("/unguarded/inside") == 0);
    assertThat(text(get(server.url("/retry/after")))).isEqualTo("200 ok");
    assertThat(server.requests("/unguarded/inside")).hasSize(1);
  }

  @Test
  void aBodyThatStallsTimesOutAndCountsAgainstTheBreaker() {
    secure.on("/idle/a", Reply.ok("half of a body").stallMidBody(new Gate()));
    assertTimedOut(send(get(secure.url("/idle/a"))));
    Eventually.until("the client has left", () -> secure.inFlight("/idle/a") == 0);
    app.awaitLog("idle (" + secure.address(), "CLOSED -> OPEN");
  }

  /** Is for a client that lets the agent tell its own timeout from a cancel. */
  final void assertOwnTimeoutCountsAtOnce(Class<? extends Exception> thrown) {
    try (Server hanging = Server.start()) {
      send(get(hanging.url("/unguarded/pooled")).givenUpAfter(200));
      hanging.on("/cancel/a", Reply.hang());
      send(get(hanging.url("/cancel/a")).givenUpAfter(200)).thrown(thrown);
      app.awaitLog(hanging.address(), "CLOSED -> OPEN, 1 of 1", "the client's own timeout");
      assertThat(hanging.requests("/cancel/a")).hasSizeLessThan(2);
    }
  }

  /** Is for a client whose timeout looks like any other cancel. */
  final void assertTimeoutsThatCancelOpenTheBreaker() {
    assertGivingUpOpensTheBreaker(Reply.hang(), Ask::get, "before its caller gave up");
  }

  /** Gives up on each request after 400 ms, until the breaker opens for this reason. */
  final void assertGivingUpOpensTheBreaker(Reply reply, Function<String, Ask> ask, String reason) {
    try (Server hanging = Server.start()) {
      hanging.on("/given-up/a", reply);
      Eventually.until(
          "the breaker is open",
          () ->
              send(ask.apply(hanging.url("/given-up/a")).givenUpAfter(400))
                  .toString()
                  .contains("circuit is open"));
      app.awaitLog(hanging.address(), "CLOSED -> OPEN", reason);
    }
  }

  static Reply hangingBody() {
    return Reply.ok("half of a body").stallMidBody(new Gate());
  }

  @Test
  void callersWhoGiveUpOnAServerThatAnswersNobodyOpenTheBreaker() {
    assumeTrue(runsSlowTests() && canCancel());
    try (Server hanging = Server.start()) {
      hanging.on("/cancel/a", Reply.hang());
      giveUpOn(hanging, 0);
      long asked = System.nanoTime();
      Eventually.until("an answer", () -> send(get(hanging.url("/cancel/answers"))).returned());
      long usual = System.nanoTime() - asked;
      giveUpOn(hanging, usual);
      assertThat(app.logLines(hanging.address(), "OPEN")).isEmpty();
      giveUpOn(hanging, usual);
      app.awaitLog(hanging.address(), "CLOSED -> OPEN", "before its caller gave up");
      assertThat(hanging.requests("/cancel/a")).hasSize(3);
    }
  }

  /** Cancels a request once it has waited for 300 ms, and for much longer than is usual. */
  private void giveUpOn(Server hanging, long usualNanos) {
    AtomicReference<Running> call = new AtomicReference<>();
    Eventually.until(
        "the last call's permit is back, and a request has arrived",
        () -> {
          if (call.get() == null || call.get().isDone()) {
            call.set(start(get(hanging.url("/cancel/a"))));
          }
          return hanging.inFlight("/cancel/a") == 1;
        });
    long arrived = System.nanoTime();
    Eventually.until(
        "it has waited", () -> System.nanoTime() - arrived > Math.max(300_000_000, 2 * usualNanos));
    app.call(Driver.class, "cancel", hanging.url("/cancel/a")).value();
    call.get().await().thrown();
    Eventually.until("the client has left", () -> hanging.inFlight("/cancel/a") == 0);
  }

  @Test
  void aCancelledCallStopsIsNotRetriedAndIsNoFailure() {
    assumeTrue(canCancel());
    server.on("/cancel/a", Reply.hang(), Reply.ok("next"));
    Running call = start(get(server.url("/cancel/a")));
    server.awaitRequests("/cancel/a", 1);
    app.call(Driver.class, "cancel", server.url("/cancel/a")).value();
    call.await().thrown();
    Eventually.until("the client has left", () -> server.inFlight("/cancel/a") == 0);
    Eventually.until("the permit is back", () -> send(get(server.url("/cancel/b"))).returned());
    assertThat(server.requests("/cancel/a")).hasSize(1);
  }

  @Test
  void cancellingBetweenAttemptsEndsTheRetries() {
    assumeTrue(canCancel());
    server.on("/patient/cancelled", Reply.status(503));
    Running call = start(get(server.url("/patient/cancelled")));
    server.awaitRequests("/patient/cancelled", 2);
    app.call(Driver.class, "cancel", server.url("/patient/cancelled")).value();
    int sent = server.requests("/patient/cancelled").size();
    call.await();
    assertThat(server.requests("/patient/cancelled")).hasSizeLessThanOrEqualTo(sent + 1);
  }

  @Test
  void aStreamedPostCanBeTheProbeThatClosesTheBreaker() {
    server.on("/probe/a", Reply.status(500), Reply.ok("back"));
    send(get(server.url("/probe/a")));
    Eventually.until(
        "a probe", () -> send(post(server.url("/probe/a"), "x").streamed()).returned());
    app.awaitLog("probe (", "HALF_OPEN -> CLOSED, 1 of 1");
  }

  @Test
  void theRateLimitTakesOnePermitACall() {
    String url = server.url("/limit/a");
    assertThat(text(post(url, "x"))).isEqualTo("200 ok");
    assertThat(text(post(url, "x").streamed())).isEqualTo("200 ok");
    assertThat(send(post(url, "x").streamed()).thrown(IOException.class).message())
        .contains("rate limit");
    assertThat(server.requests("/limit/a")).hasSize(2);
  }

  @Test
  void anInjectedStatusStandsInForTheServer() {
    String url = server.url("/inject/a");
    for (Ask ask : List.of(get(url), post(url, "x"), post(url, "x").streamed())) {
      assertThat(text(ask)).isEqualTo("503");
    }
    assertThat(server.requests("/inject/a")).isEmpty();
  }

  @Test
  void whenNarrowsARuleToAThreadOrAHeader() {
    String url = server.url("/when/b");
    assertThat(send(get(url).onThread("batch-7")).thrown().message()).contains("batch (");
    assertThat(send(get(url).header("x-tenant", "trial-3")).thrown().message())
        .contains("tenant (");
    assertThat(text(get(url).header("X-Tenant", "paying"))).isEqualTo("200 ok");
  }

  @Test
  void aMethodRuleThatNamesThisClientKnowsItsStatuses() {
    server.on("/api", Reply.status(502), Reply.ok("named"));
    assertThat(text(get(server.url("/api")).header("X-Api", "yes"))).isEqualTo("200 named");
  }

  @Test
  void lastGoodGivesTheLatestWholeAnswerToTheSameCall() {
    secure.on(
        "/last/a",
        Reply.ok("first"),
        Reply.ok("second").chunked(),
        Reply.ok("cut short").cutMidBody(),
        Reply.status(500));
    assertThat(text(get(secure.url("/last/a")))).isEqualTo("200 first");
    assertThat(text(get(secure.url("/last/a")))).isEqualTo("200 second");
    send(get(secure.url("/last/a")));
    assertThat(text(get(secure.url("/last/a")))).isEqualTo("200 second [lastGood]");
    assertThat(text(get(secure.url("/last/a?page=2")))).isEqualTo("500");
  }

  @Test
  void lastGoodNeverGivesOneUsersAnswerToAnother() {
    for (Ask.Via via : Ask.Via.values()) {
      try (Server bank = Server.start()) {
        bank.on(
            "/last/me",
            request ->
                userOf(request).isEmpty()
                    ? Reply.status(401).header("WWW-Authenticate", "Basic realm=\"bank\"")
                    : Reply.ok(userOf(request)));
        assertThat(text(get(bank.url("/last/me")).as("alice", via)))
            .as("%s", via)
            .contains("alice");
        bank.on("/last/me", Reply.status(500));
        assertThat(text(get(bank.url("/last/me")).as("bob", via))).as("%s", via).isEqualTo("500");
      }
    }
  }

  @Test
  void lastGoodNeverGivesTheAnswerFromOneProxyToACallThroughAnother() {
    try (Server alices = Server.start();
        Server bobs = Server.start()) {
      // OkHttp would use the first proxy's connection again, whatever its selector says.
      alices.on("/last/proxied", Reply.ok("alice").header("Connection", "close"));
      bobs.on("/last/proxied", Reply.status(500));
      String url = server.url("/last/proxied");
      assertThat(text(get(url).proxyOfItsOwn(alices.port()))).isEqualTo("200 alice");
      assertThat(text(get(url).proxyOfItsOwn(bobs.port()))).isEqualTo("500");
    }
  }

  @Test
  void lastGoodKeepsNothingOfASessionInTheClientsOwnCookieStore() {
    server.on(
        "/last/session",
        Reply.ok("alice").header("Set-Cookie", "session=alice; Path=/last"),
        Reply.ok("alice"),
        Reply.status(500));
    Ask ask = get(server.url("/last/session")).as("", Ask.Via.COOKIE_STORE);
    assertThat(List.of(text(ask), text(ask), text(ask)))
        .containsExactly("200 alice", "200 alice", "500");
  }

  @Test
  void theAlternateGetsCredentialsOnlyIfTheRuleSaysSo() {
    server.on("/alternate/me", Reply.status(500).body("broken"));
    server.on("/trusted/me", Reply.status(500).body("broken"));
    backup.on(
        "/backup/alternate/me",
        Reply.ok("backup"),
        Reply.status(401).header("WWW-Authenticate", "Basic realm=\"bank\""));
    assertThat(text(get(server.url("/alternate/me")).header("Accept-Language", "de").poolOfOne()))
        .isEqualTo("200 backup [alternate]");
    assertThat(backup.requests("/backup/alternate/me").get(0).header("Accept-Language"))
        .isEqualTo("de");
    for (Ask.Via via : Ask.Via.values()) {
      send(get(server.url("/alternate/me")).as("alice", via));
    }
    assertThat(backup.requests("/backup/alternate/me"))
        .extracting(ClientSuite::userOf)
        .containsOnly("");
    assertThat(text(get(server.url("/trusted/me")).as("alice", Ask.Via.HEADER)))
        .isEqualTo("200 ok [alternate]");
    assertThat(backup.requests("/backup/trusted/me"))
        .extracting(ClientSuite::userOf)
        .containsExactly("alice");
  }

  @Test
  void anAlternateWhoseNameHasAnUnderscoreAnswersOrIsSkippedWithAWarning() {
    server.on("/underscore", Reply.status(500));
    boolean canCallIt =
        !api().matches("(java.net.http|org.(eclipse|springframework|apache.commons)).*");
    assertThat(text(get(server.url("/underscore"))))
        .isEqualTo(canCallIt ? "200 ok [alternate]" : "500");
    if (!canCallIt) {
      app.awaitLog("underscore", "cannot call a host with an underscore");
    }
  }

  @Test
  void anAlternateThatFailsTooLeavesTheCallerTheFirstResponse() {
    server.on("/alternate/both", Reply.status(500).body("broken"));
    backup.on("/backup/alternate/both", Reply.status(502).body("worse"));
    assertThat(text(get(server.url("/alternate/both")).poolOfOne())).isEqualTo("500 broken");
    assertThat(backup.requests("/backup/alternate/both")).hasSize(1);
  }

  @Test
  void twoAlternatesThatFailLeaveTheCallerTheFirstResponseWhole() {
    server.on("/spares/all", Reply.status(500).body("broken"));
    backup.on("/backup/spares/all", Reply.status(502).body("worse"));
    third.on("/spare/spares/all", Reply.status(500).body("worst"));
    assertThat(text(get(server.url("/spares/all")))).isEqualTo("500 broken");
    assertThat(third.requests("/spare/spares/all")).hasSize(1);
  }

  @Test
  void aTimeoutClosesThePooledConnectionOfAnAlternateThatHangs() {
    assumeTrue(runsSlowTests());
    server.on("/spares/hung", Reply.status(500).body("broken"));
    backup.on("/backup/spares/hung", Reply.ok("pooled"), Reply.hang());
    assertThat(text(get(server.url("/spares/hung")))).isEqualTo("200 pooled [alternate]");
    send(get(server.url("/spares/hung")));
    backup.awaitRequests("/backup/spares/hung", 2);
    Eventually.until("the connection is closed", () -> backup.inFlight("/backup/spares/hung") == 0);
  }

  private static String userOf(Request request) {
    Map<String, String> headers = request.headers();
    String basic = headers.getOrDefault("Authorization", "").replace("Basic ", "");
    return headers.getOrDefault("X-User", "")
        + headers.getOrDefault("Cookie", "")
        + new String(Base64.getDecoder().decode(basic), StandardCharsets.UTF_8);
  }
}

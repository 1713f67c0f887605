package dev.resilience.it.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What inbound rules do in every container. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ContainerSuite {
  static final String RULES =
      """
      admin: {port: 0}
      policies:
        one: {bulkhead: {maxConcurrentCalls: 1}}
        hourly: {rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 1h}}
        pool: {bulkhead: {maxConcurrentCalls: 1, shared: pool}}
      rules:
        - {name: exempt, inbound: /shop/closed/health, mode: off}
        - {name: closed, inbound: [/shop/closed/**, /shop/bare/closed, GET /shop/exact], except: /shop/closed/status, mode: forcedOpen}
        - {name: batch, inbound: /shop/some, when: {header: {X-Client: "batch*"}}, mode: forcedOpen}
        - {name: one, inbound: /shop/one/**, policy: one}
        - {name: each, inbound: /shop/each/**, policy: one}
        - {name: patient, inbound: /shop/patient, bulkhead: {maxConcurrentCalls: 1, maxWaitDuration: 1h}}
        - {name: hasty, inbound: /shop/hasty, bulkhead: {maxConcurrentCalls: 1, maxWaitDuration: 300ms}}
        - {name: hourly, inbound: [/shop/hourly/a, /shop/hourly/b], policy: hourly}
        - {name: trial, inbound: /shop/trial, policy: one, mode: shadow}
        - {name: auto, inbound: /shop/auto, bulkhead: {maxConcurrentCalls: auto}}
        - {name: left, inbound: /shop/left, policy: pool}
        - {name: right, inbound: /shop/right, policy: pool}
        - {name: outgoing, http: "%s", policy: pool, retry: {waitDuration: 1ms}}
        - {name: resized, inbound: /shop/resized, bulkhead: {maxConcurrentCalls: %d}}
      """;

  @AutoClose final Server server = Server.start();
  @AutoClose Jvm jvm;
  int port;

  /** Sets {@link #jvm} and {@link #port}. */
  abstract void start(Launch launch) throws IOException;

  @BeforeAll
  void startContainer() throws IOException {
    start(App.withRules(RULES.formatted(server.address(), 1)));
  }

  @AfterEach
  void releaseWhatIsStillHeld() {
    while (ask("held") > 0) {
      release();
    }
  }

  final Visit get(String path, String... headers) {
    return Visit.of(port, "GET /shop" + path, headers);
  }

  private CompletableFuture<Visit> begin(String path) {
    return CompletableFuture.supplyAsync(() -> get(path), task -> new Thread(task).start());
  }

  private CompletableFuture<Visit> hold(String path) {
    int before = ask("held");
    CompletableFuture<Visit> visit = begin(path);
    Eventually.until(path + " is held", () -> ask("held") > before);
    return visit;
  }

  private int ask(String what) {
    return Integer.parseInt(get("/bare/?do=" + what).body());
  }

  private void release() {
    assertThat(get("/bare/?do=release").status()).isEqualTo(200);
  }

  /** A permit may come back just after the client has its answer. */
  private void awaitServed(String path) {
    Eventually.passes(() -> assertThat(get(path).body()).isEqualTo("served"));
  }

  private double metric(String name, String... labels) {
    String admin = jvm.awaitLog("http://").replaceAll(".*http://[^/ ]*:(\\d+).*", "$1");
    return Visit.of(Integer.parseInt(admin), "GET /metrics", "Host: localhost")
        .body()
        .lines()
        .filter(line -> line.startsWith(name + "{") && Stream.of(labels).allMatch(line::contains))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  private double calls(String rule, String label) {
    return metric("resilience4j_circuitbreaker_calls_seconds_count", "name=\"" + rule + '"', label);
  }

  private void awaitFreePermit(String rule) {
    Eventually.passes(
        () ->
            assertThat(
                    metric(
                        "resilience4j_bulkhead_available_concurrent_calls", "name=\"" + rule + '"'))
                .isOne());
  }

  @Test
  void aFullBulkheadAnswers503BeforeAnyFilterRuns() {
    CompletableFuture<Visit> first = hold("/one/a?do=hold");
    int entered = ask("entered");

    Visit second = get("/one/b");

    assertThat(second.status()).isEqualTo(503);
    assertThat(second.retryAfter()).isOne();
    assertThat(ask("entered")).isEqualTo(entered);
    release();
    assertThat(first.join().body()).isEqualTo("served");
    awaitServed("/one/b");
    awaitFreePermit("one");
    jvm.awaitLog("one (/shop/one/**)", "bulkhead");
  }

  @Test
  void aServletWithNoFilterIsGuardedToo() {
    assertThat(get("/bare/closed").status()).isEqualTo(503);
  }

  @Test
  void aUsedUpRateLimitAnswers429WithItsWaitAndEachPatternHasItsOwn() {
    assertThat(get("/hourly/a").status()).isEqualTo(200);
    Visit second = get("/hourly/a");
    assertThat(second.status()).isEqualTo(429);
    assertThat(second.retryAfter()).isBetween(3000, 3600);
    assertThat(get("/hourly/b").status()).isEqualTo(200);
  }

  @Test
  void aRequestWaitsForAPermitAsLongAsItsRuleSays() {
    CompletableFuture<Visit> first = hold("/patient?do=asyncComplete");
    CompletableFuture<Visit> other = hold("/hasty?do=asyncComplete");
    CompletableFuture<Visit> second = begin("/patient");
    assertThat(get("/hasty").status()).isEqualTo(503);
    assertThat(second).isNotDone();
    release();
    release();
    assertThat(other.join().status()).isEqualTo(200);
    assertThat(first.join().status()).isEqualTo(200);
    assertThat(second.join().body()).isEqualTo("served");
  }

  @Test
  void anAsyncRequestKeepsItsPermitThroughEveryDispatchUntilItCompletes() {
    CompletableFuture<Visit> first = hold("/one/a?do=async,async,hold");
    for (int stage = 0; stage < 3; stage++) {
      Eventually.until("it is held", () -> ask("held") == 1);
      assertThat(get("/one/b").status()).isEqualTo(503);
      release();
    }
    assertThat(first.join().body()).isEqualTo("served");
    awaitFreePermit("one");
  }

  @Test
  void anAsyncRequestThatIsDispatchedAtOnceKeepsItsPermit() {
    CompletableFuture<Visit> first = hold("/one/a?do=dispatchAtOnce,hold");
    assertThat(get("/one/b").status()).isEqualTo(503);
    release();
    assertThat(first.join().body()).isEqualTo("served");
    awaitFreePermit("one");
  }

  /** The error page is under a rule that rejects everything, so it shows that none applied. */
  @ParameterizedTest
  @CsvSource({
    "forward, 200, successful",
    "include, 200, successful",
    "changeThread, 200, successful",
    "'dispatchAtOnce,forward', 200, successful",
    "completeAtOnce, 200, successful",
    "throw, 500, failed",
    "asyncThrow, 500, failed",
    "'dispatchAtOnce,throw', 500, failed",
    "asyncTimeout, 500, failed"
  })
  void aRequestPassesOnceAndGivesItsPermitBack(String steps, int status, String kind) {
    double all = calls("each", "");
    double ofKind = calls("each", kind);

    assertThat(get("/each/a?do=" + steps).status()).isEqualTo(status);

    awaitFreePermit("each");
    assertThat(calls("each", "")).isEqualTo(all + 1);
    assertThat(calls("each", kind)).isEqualTo(ofKind + 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/shop/exact",
        "/shop/exact/",
        "/shop/exact?a=b",
        "/shop/%65xact",
        "/%73hop/exact",
        "/shop;v=1/exact;jsessionid=1",
        "/shop//exact",
        "/shop/./exact",
        "/shop/other/../exact",
        "/shop/closed/health/../a",
        "/shop/closed/../other",
        "/shop/closed/a/../health"
      })
  void noSpellingOfAPathGetsAroundItsRule(String uri) {
    assertThat(Visit.of(port, "GET " + uri).status()).isEqualTo(503);
  }

  @Test
  void methodsHeadersAndAnEarlierRuleNarrowARule() {
    assertThat(Visit.of(port, "HEAD /shop/exact").status()).isEqualTo(503);
    assertThat(Visit.of(port, "DELETE /shop/exact").status()).isEqualTo(200);
    assertThat(get("/exactly").status()).isEqualTo(200);
    assertThat(get("/some", "x-client: batch-7").status()).isEqualTo(503);
    assertThat(get("/some", "X-Client: browser").status()).isEqualTo(200);
    assertThat(get("/closed/health").status()).isEqualTo(200);
  }

  @Test
  void aPathThatTheRuleExceptsIsServed() {
    assertThat(get("/closed/status").status()).isEqualTo(200);
    assertThat(get("/closed/other").status()).isEqualTo(503);
  }

  @Test
  void aShadowRuleCountsWhatItWouldRejectAndServesAll() {
    CompletableFuture<Visit> first = hold("/trial?do=asyncComplete");
    assertThat(get("/trial").body()).isEqualTo("served");
    release();
    assertThat(first.join().status()).isEqualTo(200);
    jvm.awaitLog("trial (/shop/trial)", "would", "bulkhead");
    awaitFreePermit("trial");
  }

  @Test
  void anAutoLimitStopsAsyncRequestsFromPilingUp() {
    for (int i = 0; i < 45; i++) {
      assertThat(get("/auto?do=completeAtOnce").status()).isEqualTo(200);
    }
    for (int i = 0; i < 5; i++) {
      assertThat(hold("/auto?do=asyncComplete")).isNotDone();
    }
    Eventually.until(
        "the limit has stopped at the requests in flight",
        () -> metric("resilience4j_bulkhead_max_allowed_concurrent_calls", "name=\"auto\"") == 5);
    assertThat(get("/auto").status()).isEqualTo(503);
  }

  @Test
  void rulesMayShareABulkhead() {
    awaitServed("/right");
    awaitFreePermit("right");
    CompletableFuture<Visit> first = hold("/left?do=hold");
    assertThat(get("/right").status()).isEqualTo(503);
    release();
    assertThat(first.join().status()).isEqualTo(200);
    awaitFreePermit("right");
  }

  @Test
  void eachCallMadeWhileServingIsGuardedAndUsesTheRequestsSharedPermit() {
    server.on("/down", Reply.status(503));
    assertThat(get("/left?do=call&url=" + server.url("/down")).body()).isEqualTo("503 503");
    assertThat(server.requests("/down")).hasSize(6);
    awaitFreePermit("left");
  }

  @Test
  void aReloadKeepsThePermitsThatAreOut() {
    CompletableFuture<Visit> first = hold("/resized?do=asyncComplete");
    assertThat(get("/resized").status()).isEqualTo(503);
    jvm.rewriteRules(RULES.formatted(server.address(), 2));
    awaitServed("/resized");
    awaitFreePermit("resized");
    release();
    assertThat(first.join().status()).isEqualTo(200);
  }
}

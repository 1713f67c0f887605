package dev.resilience.it;

import static dev.resilience.it.Scripts.awaitRuns;
import static dev.resilience.it.Scripts.open;
import static dev.resilience.it.Scripts.runs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.time.Duration;
import java.util.List;
import legacy.crowd.Crowd;
import legacy.http.JdkHttp;
import legacy.policies.Work;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Rate limits, shared permits and the thread-pool bulkhead. */
class LimitsIT {
  private static final String RULES =
      """
      policies:
        quota: {rateLimiter: {shared: quota, limitForPeriod: 3, limitRefreshPeriod: 1h}}
        one: {bulkhead: {shared: one, maxConcurrentCalls: 1}}
        pool: {bulkhead: {maxThreadPoolSize: 1, coreThreadPoolSize: 1, queueCapacity: 0}}
      rules:
        - name: limited
          method: legacy.policies.Work.limited
          rateLimiter: {limitForPeriod: 2, limitRefreshPeriod: 1h}
          circuitBreaker: {slidingWindowSize: 2}
        - {name: paced, method: legacy.policies.Work.paced, rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 200ms, timeoutDuration: 1m}}
        - {name: quota-one, method: legacy.policies.Work.quotaOne, policy: quota}
        - {name: quota-two, method: legacy.policies.Work.quotaTwo, policy: quota}
        - {name: quota-http, http: 127.0.0.1/quota, policy: quota}
        - {name: outer, method: legacy.policies.Work.outer, policy: one}
        - {name: inner, method: legacy.policies.Work.inner, policy: one}
        - {name: isolated, method: legacy.policies.Work.isolated, policy: pool, timeout: 2s}
        - name: isolated-retried
          method: legacy.policies.Work.isolatedAndRetried
          bulkhead: {maxThreadPoolSize: 3, coreThreadPoolSize: 3}
          timeout: 2s
          retry: {idempotent: true, waitDuration: 1ms}
        - {name: context, method: legacy.policies.Work.context, policy: pool}
        - {name: locked, method: legacy.policies.Work.locked, policy: pool}
        - {name: pooled-http, http: 127.0.0.1/pooled, policy: pool, timeout: 2s}
        - {name: dropped, http: 127.0.0.1/dropped, retry: {maxAttempts: 2, waitDuration: 0, budget: false}}
        - {name: kept, method: legacy.policies.Work.kept, bulkhead: {maxConcurrentCalls: 1, maxWaitDuration: 0}}
        - {name: opened, method: legacy.policies.Work.opened, circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}}
        - name: probed
          method: legacy.policies.Work.probed
          ignoreExceptions: [java.lang.IllegalArgumentException]
          circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1ms, permittedNumberOfCallsInHalfOpenState: 1}
      """;

  @AutoClose static final Server server = Server.start();
  @AutoClose static final App app = App.withRules(RULES).jars("mdc").start();

  /** Starting the loggers must not use up a pooled call's time. */
  @BeforeAll
  static void warmUp() {
    work("contextOf", "nobody").value();
  }

  private static Outcome work(String method, String key) {
    return app.call(Work.class, method, key);
  }

  @Test
  void callsOverTheRateAreRejectedAndTripNoBreaker() {
    List<Outcome> outcomes = app.repeat(6, Work.class, "limited", "rate");

    assertThat(runs(app, "rate")).isEqualTo(2);
    assertThat(outcomes.subList(2, 6))
        .allMatch(outcome -> outcome.thrown().message().contains("rate limit of 2"));
  }

  @Test
  void callsThatMayWaitAreSpreadOverThePeriods() {
    long start = System.nanoTime();
    assertThat(app.startMany(4, Work.class, "paced", "paced"))
        .allMatch(call -> call.await().returned());
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(600));
  }

  @Test
  void aSharedLimiterIsOneLimitForMethodsAndHttp() {
    assertThat(
            List.of(
                work("quotaOne", "q"),
                work("quotaTwo", "q"),
                app.call(JdkHttp.class, "get", server.url("/quota"))))
        .allMatch(Outcome::returned);
    assertThat(
            List.of(
                work("quotaOne", "q"),
                work("quotaTwo", "q"),
                app.call(JdkHttp.class, "get", server.url("/quota"))))
        .allMatch(Outcome::rejected);
  }

  @Test
  void nestedCallsHoldOnePermitOfASharedBulkhead() {
    Running nested = app.start(Work.class, "outer", "hold-nested");
    awaitRuns(app, "hold-nested", 1);
    assertThat(work("inner", "other").rejected()).isTrue();
    open(app, "hold-nested");

    assertThat(nested.await().returned()).isTrue();
    assertThat(work("inner", "other").returned()).isTrue();
  }

  @Test
  void aCallerWalksAwayFromItsPoolAndThePermitStaysWithTheWork() {
    assertThat(work("isolated", "hold-pool").thrown(RuntimeException.class).message())
        .contains("stopped the call");
    assertThat(work("isolated", "next").thrown().message()).contains("bulkhead is full");
    open(app, "hold-pool");

    Eventually.until("the permit is back", () -> work("isolated", "next").returned());
    Eventually.passes(
        () ->
            assertThat(work("isolated", "business").thrown().type())
                .isEqualTo("java.lang.IllegalArgumentException"));
  }

  @Test
  void pooledWorkIsRetriedOnlyOnceItHasEnded() {
    assertThat(work("isolatedAndRetried", "once-pool").returned()).isTrue();
    assertThat(work("isolatedAndRetried", "hold-retry").thrown().message())
        .contains("stopped the call");
    assertThat(List.of(runs(app, "once-pool"), runs(app, "hold-retry"))).containsExactly(2, 1);
    open(app, "hold-retry");
  }

  @Test
  void aPoolCarriesEachCallersLogContextAndLoaderAndKeepsNone() {
    assertThat(work("contextOf", "ann").text())
        .isEqualTo("resilience-pool-context ann ann loader-of-ann");
    assertThat(app.call(Work.class, "contextOf", (Object) null).text())
        .startsWith("resilience-pool-context null null ")
        .doesNotContain("ann");
  }

  @Test
  void aSynchronizedMethodStaysOnItsThreadAndTheLogSaysWhy() {
    assertThat(app.call(Work.class, "locked").text()).startsWith("caller-");
    app.awaitLog("locked", "is synchronized", "thread pool");
  }

  @Test
  void aPoolForJdbcIsRefusedWithTheReason() {
    try (App refused =
        App.withRules("rules: [{name: db, jdbc: '*', bulkhead: {maxThreadPoolSize: 2}}]").start()) {
      refused.awaitLog("rules.yml:1:", "thread");
      refused.awaitLog("unprotected");
    }
  }

  @Test
  void anHttpRequestOnAPoolIsStoppedToo() {
    server.on("/pooled", Reply.hang());
    app.call(JdkHttp.class, "get", server.url("/pooled"))
        .thrown(java.net.http.HttpTimeoutException.class);
    server.on("/pooled", Reply.ok("fine"));

    Eventually.passes(
        () ->
            assertThat(app.call(JdkHttp.class, "get", server.url("/pooled")).text())
                .isEqualTo("200 fine"));
    Eventually.until("the connection is closed", () -> server.inFlight("/pooled") == 0);
  }

  @Test
  void responsesThatAreDroppedForARetryKeepNoConnection() {
    try (Server failing = Server.start()) {
      failing.on("/dropped", Reply.status(503).body("x".repeat(1000)));
      app.call(Crowd.class, "fetch", 50, failing.url("/dropped")).value();

      assertThat(failing.requests("/dropped")).hasSize(100);
      Eventually.passes(() -> assertThat(failing.openConnections()).isLessThan(5));
    }
  }

  @Test
  void aProbeThatEndsInAnErrorOrAnIgnoredExceptionGivesItsSlotBack() {
    work("probed", "fail-probe");
    Eventually.until("a probe is let in", () -> !work("probed", "error-probe").rejected());
    work("probed", "business-probe").thrown(IllegalArgumentException.class);

    assertThat(work("probed", "well").returned()).isTrue();
    app.awaitLog("probed", "HALF_OPEN -> CLOSED");
  }

  @Test
  void aReloadNeitherClosesAnOpenBreakerNorDoublesABulkhead() {
    Running held = app.start(Work.class, "kept", "hold-reload");
    awaitRuns(app, "hold-reload", 1);
    work("opened", "fail-reload");
    app.rewriteRules(
        RULES.replace("Duration: 0}}", "Duration: 1ms}}").replace("State: 1h", "State: 2h"));
    app.awaitLog("reloaded", "rules.yml");

    assertThat(work("kept", "second").thrown().message()).contains("bulkhead is full");
    assertThat(work("opened", "well").thrown().message()).contains("circuit is open");
    open(app, "hold-reload");
    assertThat(held.await().returned()).isTrue();
    assertThat(work("kept", "second").returned()).isTrue();
  }
}

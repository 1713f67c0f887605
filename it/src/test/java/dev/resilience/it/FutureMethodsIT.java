package dev.resilience.it;

import static dev.resilience.it.Scripts.awaitRuns;
import static dev.resilience.it.Scripts.runs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import java.util.List;
import legacy.policies.Later;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FutureMethodsIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
              rules:
                - {name: tripping, method: legacy.policies.Later.tripping, circuitBreaker: {slidingWindowSize: 2, failureRateThreshold: 100, waitDurationInOpenState: 1h}}
                - {name: slow, method: legacy.policies.Later.slow, circuitBreaker: {slidingWindowSize: 1, slowCallDurationThreshold: 50ms}}
                - {name: retried, method: legacy.policies.Later.retried, retry: {idempotent: true, waitDuration: 1ms}}
                - name: slowly-retried
                  method: legacy.policies.Later.slowlyRetried
                  retry: {idempotent: true, waitDuration: 1h, exponentialMaxWaitDuration: 1h, jitter: none}
                - {name: timed, method: legacy.policies.Later.timed, timeout: 100ms, cancelRunningFuture: true}
                - {name: narrow, method: legacy.policies.Later.narrow, bulkhead: {maxConcurrentCalls: 1}, circuitBreaker: {slidingWindowSize: 1}}
                - {name: queued, method: legacy.policies.Later.queued, bulkhead: {maxConcurrentCalls: 1, maxWaitDuration: 1h}}
                - {name: limited, method: legacy.policies.Later.limited, rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 1h, timeoutDuration: 90m}}
                - {name: isolated, method: legacy.policies.Later.isolated, bulkhead: {maxThreadPoolSize: 1}}
                - {name: length, method: legacy.policies.Later.length, fallback: [{value: -1}]}
                - {name: replaced, method: legacy.policies.Later.replaced, timeout: 1s, fallback: [{method: neverAnswers}, {method: standIn}]}
                - {name: remembered, method: legacy.policies.Later.remembered, fallback: [{lastGood: {sameForAllCallers: true}}]}
              """)
          .start();

  private static Outcome call(String method, Object... arguments) {
    return app.call(Later.class, method, arguments);
  }

  private static void begin(String method, String key) {
    call("begin", method, key).value();
  }

  private static void awaitCancelled(String key) {
    Eventually.passes(() -> assertThat(call("isCancelled", key).value()).isEqualTo(true));
  }

  @Test
  void theBreakerGoesByTheEventualOutcomeAndARejectionFailsTheFuture() {
    call("await", "tripping", "business").thrown(IllegalArgumentException.class);
    call("await", "tripping", "fail").thrown(IllegalStateException.class);
    call("await", "tripping", "fail").thrown(IllegalStateException.class);

    begin("tripping", "turned away");
    assertThat(call("end", "turned away").thrown().message()).contains("circuit is open");
  }

  @Test
  void aFutureThatHangsCountsAsSlowWhileItDoes() {
    begin("slow", "pending-slow");
    app.awaitLog("slow (", "CLOSED -> OPEN");
  }

  @Test
  void aFailedStageIsRetriedAndTheLastFailureIsTheCallers() {
    assertThat(call("await", "retried", "once").text()).isEqualTo("once");
    call("await", "retried", "fail-thrice").thrown(IllegalStateException.class);

    assertThat(List.of(runs(app, "once"), runs(app, "fail-thrice"))).containsExactly(2, 3);
  }

  @Test
  void aCallThatWaitsToRetryBlocksNoCallerAndCanBeCancelled() {
    begin("slowlyRetried", "fail-slowly");
    awaitRuns(app, "fail-slowly", 1);

    assertThat(call("cancel", "fail-slowly").value()).isEqualTo(true);
  }

  @Test
  void aTimeoutFailsTheFutureAndCancelsTheWorkWhereTheRuleAsks() {
    assertThat(call("await", "timed", "pending-timed").thrown().message())
        .contains("stopped the call");
    awaitCancelled("pending-timed");
  }

  @Test
  void aPermitIsHeldUntilTheFutureEndsOrIsCancelledWhichIsNoFailure() {
    begin("narrow", "pending-narrow");
    assertThat(call("await", "narrow", "second").thrown().message()).contains("bulkhead is full");
    call("cancel", "pending-narrow");

    awaitCancelled("pending-narrow");
    assertThat(call("await", "narrow", "third").text()).isEqualTo("third");
  }

  @Test
  void callsWaitForAPermitWithoutTheirThreadAndACancelledOneNeverRuns() {
    begin("queued", "pending-first");
    begin("queued", "dropped");
    begin("queued", "served");
    call("cancel", "dropped");
    assertThat(runs(app, "served")).isZero();
    call("complete", "pending-first");

    assertThat(call("end", "served").text()).isEqualTo("served");
    assertThat(runs(app, "dropped")).isZero();
  }

  @Test
  void aRateLimitDelaysOrFailsTheFuture() {
    assertThat(call("await", "limited", "now").text()).isEqualTo("now");
    begin("limited", "in an hour");

    assertThat(call("await", "limited", "too late").thrown().message()).contains("rate limit");
    assertThat(runs(app, "in an hour")).isZero();
  }

  @Test
  void aThreadPoolRunsTheBody() {
    assertThat(call("await", "isolated", "ran").text())
        .isEqualTo("ran on resilience-pool-isolated");
  }

  @Test
  void everyFallbackAnswersInsideTheFuture() {
    assertThat(call("await", "length", "fail").value()).isEqualTo(-1);
    assertThat(call("await", "replaced", "fail").text()).isEqualTo("fail IllegalStateException");
    assertThat(app.repeat(2, Later.class, "await", "remembered", "key"))
        .map(Outcome::text)
        .containsOnly("first answer");
  }
}

package dev.resilience.it.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.util.List;
import legacy.grpc.Prices;
import legacy.grpc.Stubs;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

class GrpcIT {
  private static final String RULES =
      """
      policies:
        again: {retry: {maxAttempts: 3, waitDuration: 1ms, budget: false}}
        two: {circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2, slowCallDurationThreshold: 1h, waitDurationInOpenState: 1h}}
      rules:
        - {name: retry, grpc: 127.0.0.1/retry, policy: again}
        - {name: mixed, grpc: "*/own/Late", policy: again, timeout: 500ms, retry: {idempotent: true}}
        - {name: declared, grpc: ["*/declared", "*/own"], policy: again, retry: {idempotent: true}}
        - {name: listed, grpc: "*/listed", policy: again, retry: {retryExceptions: [StatusRuntimeException]}}
        - {name: recorded, grpc: "*/recorded", policy: two, recordExceptions: [io.grpc.StatusRuntimeException]}
        - {name: left, grpc: "*/left", policy: two}
        - {name: down, grpc: "*/down", policy: again, circuitBreaker: {slidingWindowSize: 3, minimumNumberOfCalls: 3, slowCallDurationThreshold: 1h}}
        - {name: patient, grpc: "*/patient", retry: {waitDuration: 1h, jitter: none}}
        - {name: breaker, grpc: "*/breaker", policy: two}
        - {name: hanging, grpc: "*/hanging", policy: two}
        - {name: codes, grpc: "*/codes", policy: two, recordStatuses: [ABORTED, INTERNAL], ignoreStatuses: [INTERNAL]}
        - {name: single, grpc: "*/single", policy: two, bulkhead: {maxConcurrentCalls: 1}}
        - {name: dropped, grpc: "*/dropped", bulkhead: {maxConcurrentCalls: 1}}
        - {name: slow, grpc: "*/slow", bulkhead: {maxConcurrentCalls: 1}, circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2, waitDurationInOpenState: 1h}}
        - {name: stream, grpc: "*/stream", policy: two, timeout: 1ms, retry: {idempotent: true}}
        - {name: timeout, grpc: "*/timeout", timeout: 500ms}
        - {name: late, grpc: "*/late", policy: again, timeout: 500ms}
        - {name: except, grpc: "*/except", except: "*/except/Read", mode: forcedOpen}
        - {name: long, grpc: "*/long", timeout: 1h}
        - {name: hedge, grpc: "*/hedge", hedge: {delay: 50ms}}
        - {name: paying, grpc: "*/when", when: {header: {X-Tenant: "paying*"}}, inject: {status: INTERNAL}}
        - {name: trial, grpc: "*/when", when: {header: {X-Tenant: "trial*"}}, inject: {status: RESOURCE_EXHAUSTED}}
        - {name: shadow, grpc: "*/shadow", mode: shadow, policy: two, timeout: 1h, retry: {idempotent: true}}
        - {name: reload, grpc: "*/reload", mode: enforce}
        - {name: quote, method: legacy.grpc.Stubs.quote, policy: again, retry: {idempotent: true}}
      """;

  @Nested
  class Version140 extends Suite {
    Version140() {
      super("grpc140");
    }
  }

  @Nested
  class Version172 extends Suite {
    Version172() {
      super("grpc172");
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Suite {
    @AutoClose final App app;
    private int port;

    Suite(String libs) {
      app = App.withRules(RULES).jars(libs).start();
    }

    @BeforeAll
    void serve() {
      port = app.call(Prices.class, "serve", 0).number();
      assertThat(call("retry/Write", "first:a")).isEqualTo("a");
    }

    private String call(String method, String script) {
      return app.call(Stubs.class, "blocking", port, method, script).text();
    }

    private String call(String how, String method, String script, int millis) {
      return app.call(Stubs.class, how, port, method, script, millis).text();
    }

    private Running async(String method, String type, String script) {
      return app.start(Stubs.class, "async", port, method, type, script);
    }

    private List<String> events(String script) {
      return app.call(Prices.class, "events", script).texts();
    }

    private long calls(String script) {
      return events(script).stream().filter("call"::equals).count();
    }

    private void awaitEvent(String script, String event) {
      Eventually.passes(() -> assertThat(events(script)).contains(event));
    }

    @Test
    void aCallThatArrivedIsRetriedOnlyIfItIsMarkedIdempotent() {
      assertThat(call("retry/Write", "write:UNAVAILABLE|a"))
          .isEqualTo("UNAVAILABLE from the server");
      assertThat(call("retry/Read", "read:UNAVAILABLE|tenant")).isEqualTo("trial-3");
      assertThat(async("declared/Write", "UNARY", "declared:UNAVAILABLE|a").await().text())
          .isEqualTo("a@alice");
      assertThat(call("retry/Read", "spent:UNAVAILABLE")).isEqualTo("UNAVAILABLE from the server");
      assertThat(calls("spent:UNAVAILABLE")).isEqualTo(3);
    }

    @Test
    void anIdempotentWriteIsRetriedAfterTheServersAnswerButNotWhileItMayStillRun() {
      assertThat(call("retry/Store", "store:UNAVAILABLE|a")).isEqualTo("a");
      assertThat(call("late/Store", "late:hang|a")).startsWith("DEADLINE_EXCEEDED");
      assertThat(calls("late:hang|a")).isLessThan(2);
    }

    @Test
    void exceptLeavesACallAlone() {
      assertThat(call("except/Read", "a")).isEqualTo("a");
      assertThat(call("except/Write", "a")).contains("rejected the call");
    }

    @Test
    void otherCodesAndAPushbackEndTheRetries() {
      assertThat(call("retry/Read", "INTERNAL|a")).startsWith("INTERNAL");
      assertThat(call("retry/Read", "pushback=-1,UNAVAILABLE|a")).startsWith("UNAVAILABLE");
      assertThat(call("retry/Read", "pushback=5,UNAVAILABLE|a")).isEqualTo("a");
    }

    @Test
    void aWriteThatNeverLeftIsRetried() {
      try (Server down = Server.start()) {
        down.down();
        assertThat(app.call(Stubs.class, "blocking", down.port(), "down/Write", "a").text())
            .startsWith("UNAVAILABLE");
        app.awaitLog("down (" + down.address(), "CLOSED -> OPEN, 3 of 3", "gRPC UNAVAILABLE");
      }
    }

    @Test
    void retriesMultiplyNeitherWithGrpcsOwnNorWithAMethods() {
      assertThat(call("own/Write", "own:UNAVAILABLE")).startsWith("UNAVAILABLE");
      assertThat(calls("own:UNAVAILABLE")).isEqualTo(3);
      // The rule retries the timeout, and gRPC the others.
      String mixed = "mixed:hang|UNAVAILABLE";
      assertThat(call("own/Late", mixed)).startsWith("UNAVAILABLE");
      assertThat(calls(mixed)).isEqualTo(3);
      app.call(Stubs.class, "quote", port, "retry/Read", "quote:UNAVAILABLE").thrown();
      assertThat(calls("quote:UNAVAILABLE")).isEqualTo(3);
    }

    @Test
    void businessCodesAreHealthyAndAnOpenBreakerAnswersUnavailable() {
      for (String code : List.of("NOT_FOUND", "INVALID_ARGUMENT", "UNIMPLEMENTED", "INTERNAL")) {
        assertThat(call("breaker/Write", code)).isEqualTo(code + " from the server");
      }
      assertThat(call("breaker/Write", "unsent:a"))
          .startsWith(
              "UNAVAILABLE resilience: breaker (127.0.0.1:"
                  + port
                  + ") rejected the call: circuit is open");
      assertThat(events("unsent:a")).isEmpty();
    }

    @Test
    void aListedExceptionIsRetriedWhereThatIsSafeAndCountsWhateverItsCode() {
      assertThat(call("listed/Read", "listed:NOT_FOUND|a")).isEqualTo("a");
      assertThat(call("listed/Write", "listedWrite:NOT_FOUND|a")).startsWith("NOT_FOUND");
      call("recorded/Write", "NOT_FOUND");
      call("recorded/Write", "NOT_FOUND");
      app.awaitLog("recorded (", "CLOSED -> OPEN, 2 of 2");
    }

    @Test
    void callersWhoCancelOnAServerThatAnswersNobodyOpenTheBreaker() {
      for (int i = 0; i < 3; i++) {
        String script = "left" + i + ":hang";
        Running open = async("left/Read", "UNARY", script);
        awaitEvent(script, "call");
        long arrived = System.nanoTime();
        Eventually.until("it has waited", () -> System.nanoTime() - arrived > 300_000_000);
        app.call(Stubs.class, "cancel", script).value();
        assertThat(open.await().text()).contains("CANCELLED");
      }
      app.awaitLog("left (", "CLOSED -> OPEN, 2 of 2", "before its caller gave up");
    }

    @Test
    void aRuleMayNameItsOwnFailures() {
      for (String code : List.of("UNAVAILABLE", "UNAVAILABLE", "INTERNAL", "INTERNAL", "ABORTED")) {
        assertThat(call("codes/Write", code)).isEqualTo(code + " from the server");
      }
      app.awaitLog("codes (", "CLOSED -> OPEN, 1 of 2", "gRPC ABORTED");
    }

    @Test
    void aTimeoutIsADeadlineThatNeverExtendsTheCallers() {
      assertThat(call("timeout/Write", "timeout:hang"))
          .startsWith("DEADLINE_EXCEEDED resilience")
          .contains("timeout of 500ms");
      awaitEvent("timeout:hang", "cancel");
      assertThat(Integer.parseInt(call("long/Write", "deadline"))).isBetween(3000, 3600);
      for (String how : List.of("withDeadline", "withContextDeadline")) {
        assertThat(Integer.parseInt(call(how, "long/Write", "deadline", 100_000)))
            .isBetween(0, 100);
        assertThat(Integer.parseInt(call(how, "long/Write", "deadline", 9_000_000)))
            .isBetween(3000, 3600);
      }
    }

    @Test
    void theCallersDeadlineShowsAHangAndEndsAWait() {
      for (String how : List.of("withDeadline", "withContextDeadline")) {
        assertThat(call(how, "hanging/Write", "hang", 300))
            .startsWith("DEADLINE_EXCEEDED")
            .doesNotContain("resilience");
        assertThat(call(how, "patient/Read", "UNAVAILABLE", 300)).startsWith("DEADLINE_EXCEEDED");
      }
      app.awaitLog("hanging (", "CLOSED -> OPEN");
    }

    @Test
    void aPermitIsHeldToTheEndAndCancellingFreesItAndIsNoFailure() {
      for (String script : List.of("UNARY:hang", "BIDI_STREAMING:hang", "BIDI_STREAMING:a,hang")) {
        Running open = async("single/Write", script.replaceFirst(":.*", ""), script);
        awaitEvent(script, script.contains("a,") ? "received" : "call");
        assertThat(call("single/Write", "b")).contains("bulkhead is full");
        assertThat(async("single/Write", "BIDI_STREAMING", "b").await().text())
            .startsWith("UNAVAILABLE resilience");
        app.call(Stubs.class, "cancel", script).value();
        assertThat(open.await().text()).contains("CANCELLED");
        awaitEvent(script, "cancel");
        Eventually.passes(() -> assertThat(call("single/Write", "b")).isEqualTo("b"));
      }
      assertThat(app.call(Stubs.class, "first", port, "single/Write", "only").text())
          .isEqualTo("only");
      Eventually.passes(
          () ->
              assertThat(call("single/Write", "b"))
                  .as("after an abandoned iterator")
                  .isEqualTo("b"));
    }

    @Test
    void anIteratorThatIsDroppedWithMessagesUnreadLosesItsPermitOnceTheServerHasFinished() {
      assertThat(app.call(Stubs.class, "first", port, "dropped/Read", "a,b,c,d").text())
          .isEqualTo("a");
      Eventually.passes(() -> assertThat(call("dropped/Write", "b")).isEqualTo("b"));
    }

    @Test
    void aFailureThatASlowReaderComesToAfterItsPermitHasGoneStillCounts() {
      Running reader = app.start(Stubs.class, "pausing", port, "slow/Read", "a,b,c,UNAVAILABLE");
      awaitEvent("a,b,c,UNAVAILABLE", "received");
      Eventually.passes(() -> assertThat(call("slow/Write", "b")).isEqualTo("b"));
      reader.interrupt();
      assertThat(reader.await().text()).isEqualTo("a b c UNAVAILABLE from the server");
      app.awaitLog("slow (", "CLOSED -> OPEN");
    }

    @Test
    void aStaticInitializersCallOutlastsItsTimeout() {
      assertThat(app.call(Stubs.class, "inInitializer", port, "timeout/Write", "pause,a").text())
          .isEqualTo("a");
    }

    @Test
    void interruptingABlockingStubEndsItsRetries() {
      Running waiting =
          app.start(Stubs.class, "blocking", port, "patient/Read", "stop:UNAVAILABLE");
      awaitEvent("stop:UNAVAILABLE", "call");
      waiting.interrupt();
      assertThat(waiting.await().text()).startsWith("CANCELLED");
    }

    @Test
    void aStreamIsNeitherTimedNorRetriedButItsFailureCounts() {
      assertThat(async("stream/Read", "BIDI_STREAMING", "deadline,UNAVAILABLE").await().text())
          .isEqualTo("-1@alice UNAVAILABLE from the server");
      assertThat(calls("deadline,UNAVAILABLE")).isEqualTo(1);
      async("stream/Read", "BIDI_STREAMING", "a,UNAVAILABLE").await();
      app.awaitLog("stream (", "CLOSED -> OPEN");
      assertThat(app.call(Stubs.class, "first", port, "stream/Read", "a").text())
          .contains("circuit is open");
    }

    @Test
    void aReadIsHedgedAndAWriteSaysThatItIsNot() {
      assertThat(call("hedge/Read", "hedged:hang|b")).isEqualTo("b");
      awaitEvent("hedged:hang|b", "cancel");
      assertThat(call("withDeadline", "hedge/Write", "unhedged:hang|b", 400))
          .startsWith("DEADLINE_EXCEEDED");
      app.awaitLog("hedge has no effect on streams");
    }

    @Test
    void aHeaderFromAnInterceptorPicksTheRuleWhoseFaultIsInjected() {
      assertThat(call("when/Write", "injected:a"))
          .startsWith("RESOURCE_EXHAUSTED resilience: trial");
      assertThat(async("when/Write", "BIDI_STREAMING", "injected:a").await().text())
          .startsWith("RESOURCE_EXHAUSTED");
      assertThat(events("injected:a")).isEmpty();
    }

    @Test
    void aShadowRuleChangesNoCall() {
      assertThat(call("shadow/Read", "shadow:UNAVAILABLE|a")).startsWith("UNAVAILABLE from");
      assertThat(call("shadow/Read", "deadline")).isEqualTo("-1");
      app.awaitLog("shadow (", "CLOSED -> OPEN, 1 of 2", "shadow");
      assertThat(call("shadow/Read", "b")).isEqualTo("b");
    }

    @Test
    void aChannelThatIsInUseFollowsAReload() {
      assertThat(call("reload/Write", "a")).isEqualTo("a");
      app.rewriteRules(RULES.replace("mode: enforce", "mode: forcedOpen"));
      Eventually.passes(() -> assertThat(call("reload/Write", "a")).contains("forced open"));
    }
  }
}

package dev.resilience.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import legacy.http.JdkHttp;
import legacy.jdbc.Sql;
import legacy.ops.Modes;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each mode and each fault, for each kind of call. Every pair has a rule and a target of its own.
 */
class ModesIT {
  private static final String[][] CASES = {
    {"limited", "mode: shadow, rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 1h}"},
    {
      "failing", "mode: shadow, circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}"
    },
    {"retried", "mode: shadow, retry: {idempotent: true, retryExceptions: [FAULT]}"},
    {"slow", "mode: shadow, timeout: 20ms"},
    {"quiet", "mode: shadow, inject: {exception: java.lang.IllegalStateException}"},
    {"layered", "mode: shadow"},
    {"layered", "mode: forcedOpen"},
    {"forced", "mode: forcedOpen"},
    {"off", "mode: off, inject: {exception: java.lang.IllegalStateException}"},
    {"off", "mode: forcedOpen, when: {thread: 'caller-*'}"},
    {
      "drill",
      "inject: {exception: FAULT}, circuitBreaker: {slidingWindowSize: 4, waitDurationInOpenState: 1h}"
    },
    {"delayed", "inject: {delay: 150ms}"},
    {"hung", "inject: {delay: 1h}, timeout: 2s"},
    {"never", "inject: {rate: 0%, exception: FAULT}"}
  };

  @AutoClose static final Server server = Server.start();
  @AutoClose static final H2 h2 = H2.start();
  @AutoClose static final App app = App.withRules(rules()).jars("h2").start();

  enum Kind {
    METHOD,
    HTTP,
    ASYNC,
    JDBC;

    Class<? extends Exception> failure() {
      return this == JDBC ? SQLException.class : IOException.class;
    }
  }

  /** Something to call, and how often the call got through to it. */
  private record Target(Supplier<Outcome> call, IntSupplier reached) {}

  private static String rules() {
    StringBuilder rules = new StringBuilder("rules:\n");
    int number = 0;
    for (Kind kind : Kind.values()) {
      for (String[] each : CASES) {
        String selector =
            switch (kind) {
              case METHOD -> "method: legacy.ops.Modes." + each[0];
              case HTTP, ASYNC -> "http: '" + server.address() + "/" + kind + each[0] + "'";
              case JDBC -> "jdbc: '*:" + h2.port() + "/*" + each[0] + "'";
            };
        String fault = kind == Kind.JDBC ? "java.sql.SQLException" : "java.io.IOException";
        rules.append(
            "  - {name: %s-%s-%d, %s, %s}\n"
                .formatted(kind, each[0], ++number, selector, each[1].replace("FAULT", fault)));
      }
    }
    return rules
        + "  - {name: status, http: '%s/status', inject: {status: 503}, retry: {waitDuration: 1ms}}\n"
            .formatted(server.address());
  }

  private static Target target(Kind kind, String name) {
    boolean fails = name.equals("failing") || name.equals("retried");
    int millis = name.equals("slow") ? 500 : 0;
    if (kind == Kind.METHOD) {
      return new Target(
          () -> app.call(Modes.class, name), () -> app.call(Modes.class, "runs", name).number());
    }
    if (kind == Kind.JDBC) {
      h2.execute(name, "create alias visit for '" + Modes.class.getName() + ".visit'");
      String sql = "call visit('%s', %d, %b)".formatted(name, millis, fails);
      return new Target(
          () -> app.call(Sql.class, "execute", h2.url(name), sql), () -> Modes.runs(name));
    }
    String path = "/" + kind + name;
    server.on(path, Reply.status(fails ? 503 : 200).after(Duration.ofMillis(millis)));
    return new Target(
        () -> app.call(JdkHttp.class, kind == Kind.HTTP ? "get" : "getAsync", server.url(path)),
        () -> server.requests(path).size());
  }

  private static void passesUntouched(Kind kind, String name, int times) {
    Target target = target(kind, name);
    for (int i = 0; i < times; i++) {
      target.call.get().value();
    }
    assertThat(target.reached.getAsInt()).isEqualTo(times);
  }

  @ParameterizedTest
  @EnumSource
  void aShadowRuleCountsWhatItWouldRejectAndRejectsNothing(Kind kind) {
    passesUntouched(kind, "limited", 3);
    app.awaitLog(kind + "-limited", "in shadow mode, would have been", "by the rate limit");
  }

  @ParameterizedTest
  @EnumSource
  void aShadowBreakerOpensAndLetsEveryCallThrough(Kind kind) {
    Target target = target(kind, "failing");
    for (int i = 0; i < 5; i++) {
      assertThat(target.call.get().rejected()).isFalse();
    }
    assertThat(target.reached.getAsInt()).isEqualTo(5);
    app.awaitLog(kind + "-failing", "CLOSED -> OPEN", "shadow");
  }

  @ParameterizedTest
  @EnumSource
  void aShadowRetryIsCountedAndNotMade(Kind kind) {
    Target target = target(kind, "retried");
    assertThat(target.call.get().rejected()).isFalse();
    assertThat(target.reached.getAsInt()).isEqualTo(1);
    app.awaitLog(kind + "-retried", "would have been 1 retried");
  }

  @ParameterizedTest
  @EnumSource
  void aShadowTimeoutIsCountedAndStopsNothing(Kind kind) {
    passesUntouched(kind, "slow", 1);
    app.awaitLog(kind + "-slow", "would have been", "timed out");
  }

  @ParameterizedTest
  @EnumSource
  void noFaultIsInjectedInShadowModeWhenOffOrAtARateOfZero(Kind kind) {
    passesUntouched(kind, "quiet", 1);
    passesUntouched(kind, "off", 1);
    passesUntouched(kind, "never", 5);
  }

  @ParameterizedTest
  @EnumSource
  void forcedOpenRejectsEveryCallAlsoBehindAShadowRule(Kind kind) {
    for (String name : new String[] {"forced", "layered"}) {
      Target target = target(kind, name);
      assertThat(target.call.get().thrown(kind.failure()).message()).contains("is forced open");
      assertThat(target.reached.getAsInt()).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anInjectedExceptionStandsInForTheAnswerAndOpensTheBreaker(Kind kind) {
    Target target = target(kind, "drill");
    assertThat(target.call.get().thrown(kind.failure()).message()).contains("injected this fault");
    for (int i = 0; i < 3; i++) {
      target.call.get().thrown(kind.failure());
    }
    assertThat(target.call.get().rejected()).isTrue();
    assertThat(target.reached.getAsInt()).isZero();
    app.awaitLog("WARN", kind + "-drill", "fault injection is on");
  }

  @ParameterizedTest
  @EnumSource
  void anInjectedDelayHoldsTheCallAndMeetsTheTimeout(Kind kind) {
    Outcome delayed = target(kind, "delayed").call.get();
    delayed.value();
    assertThat(delayed.took()).isGreaterThanOrEqualTo(Duration.ofMillis(150));
    Target hung = target(kind, "hung");
    assertThat(hung.call.get().thrown(kind.failure()).message()).contains("timeout of 2s");
    assertThat(hung.reached.getAsInt()).isZero();
  }

  @Test
  void anInjectedStatusIsRetriedAndNeverSent() {
    assertThat(app.call(JdkHttp.class, "get", server.url("/status")).text()).startsWith("503");
    assertThat(app.call(JdkHttp.class, "getAsync", server.url("/status")).text()).startsWith("503");
    assertThat(Cli.status(app, "status"))
        .containsEntry("RETRIES", "4")
        .containsEntry("FAILED", "6");
    assertThat(server.requests("/status")).isEmpty();
  }
}

package dev.resilience.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.ops.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import legacy.safety.Failing;
import legacy.safety.Periodic;
import legacy.safety.Tally;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExceptionsIT {
  private static final String RULES =
      """
      policies:
        old: {timeout: 50ms, circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}, per: target}
      rules:
        - {name: declared, method: [legacy.safety.Failing.remote, legacy.safety.Failing.messaging, legacy.safety.Failing.directory, legacy.safety.Failing.business], policy: old}
        - {name: breaking, method: [legacy.safety.Failing.breaks, legacy.safety.Failing.breaksLater, legacy.safety.Failing.breaksOnceStopped], timeout: 1s, retry: {idempotent: true, waitDuration: 1ms}, fallback: [{value: stand-in}]}
        - {name: drill, method: legacy.safety.Periodic.drilled, inject: {exception: java.lang.IllegalStateException}}
        - {name: iteration, method: legacy.safety.Periodic.NamedService.runOneIteration, timeout: 50ms}
        - {name: poll, method: legacy.safety.Periodic.poll, mode: forcedOpen}
      """;

  @AutoClose
  static final App app =
      App.withRules(RULES)
          .libraries(
              "javax.jms:javax.jms-api:2.0.1",
              "com.google.guava:guava:33.3.1-jre",
              "io.reactivex.rxjava2:rxjava:2.2.21",
              "io.reactivex.rxjava3:rxjava:3.1.8")
          .jars("webflux5")
          .start();

  @ParameterizedTest
  @CsvSource({
    "remote, java.rmi.RemoteException",
    "messaging, javax.jms.JMSException",
    "directory, javax.naming.CommunicationException",
    "business, java.lang.RuntimeException"
  })
  void aTimeoutAndARejectionAreTheDeclaredExceptionThatSaysTheOtherSideFailed(
      String method, String type) {
    assertTimesOutThenIsRejected(app, method, type);
  }

  private static void assertTimesOutThenIsRejected(App in, String method, String type) {
    for (String what : List.of("stopped the call", "rejected the call")) {
      Outcome outcome = in.call(Failing.class, method);
      assertThat(outcome.thrown().types()).contains(type);
      assertThat(outcome.thrown().message()).contains(what);
    }
  }

  @Test
  void throwNamesTheClassAndOneThatDoesNotFitIsReportedAndLeftOff(@TempDir Path desk)
      throws IOException {
    String rules =
        """
        policies:
          old: {timeout: 50ms, circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}}
        rules:
          - {name: own, method: legacy.safety.Failing.own, policy: old, throw: legacy.safety.Failing.Unavailable}
          - {name: unchecked, method: legacy.safety.Failing.remote, policy: old, throw: java.lang.IllegalStateException}
          - {name: undeclared, method: legacy.safety.Failing.business, policy: old, throw: java.io.IOException}
          - {name: missing, method: legacy.safety.Failing.directory, policy: old, throw: legacy.safety.Gone}
          - {name: error, method: legacy.safety.Failing.breaks, policy: old, throw: java.lang.AssertionError}
        """;
    try (App named = App.withRules(rules).libraries("javax.jms:javax.jms-api:2.0.1").start()) {
      assertTimesOutThenIsRejected(named, "own", Failing.Unavailable.class.getName());
      assertTimesOutThenIsRejected(named, "remote", "java.lang.IllegalStateException");
      assertTimesOutThenIsRejected(named, "business", "java.lang.RuntimeException");
      named.awaitLog("undeclared", "cannot throw java.io.IOException", "does not declare it");
    }

    Files.writeString(desk.resolve("rules.yml"), rules);
    String refusal =
        Cli.in(desk, "check", "rules.yml", "--classpath", Build.applicationClasses()).failed();
    assertThat(refusal.lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("undeclared:").contains("does not declare it"),
            line -> assertThat(line).startsWith("missing:").contains("no such class"),
            line -> assertThat(line).startsWith("error:").contains("not an Exception"));
  }

  @ParameterizedTest
  @CsvSource({
    "breaks, assertion",
    "breaks, linkage",
    "breaks, wrapped",
    "awaitBreaking, later",
    "breaksOnceStopped, stopped"
  })
  void anErrorReachesNoRetryAndNoFallback(String method, String key) {
    assertThat(app.call(Failing.class, method, key).thrown().message()).contains(key);
    assertThat(app.call(Tally.class, "of", key).number()).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "executor",
        "timer",
        "netty",
        "guava",
        "rx2-io",
        "rx3-io",
        "rx3-single",
        "rx3-computation"
      })
  void aRejectionDoesNotEndAPeriodicTask(String scheduler) {
    assertRunsOn(app, scheduler);
  }

  @Test
  void theTimeoutOfAnIterationItselfDoesNotEndAGuavaService() {
    app.call(Periodic.class, "schedule", "guavaUnderRule").value();
    Eventually.until(
        "a third run", () -> app.call(Tally.class, "of", "guavaUnderRule").number() >= 3);
  }

  @Test
  void aDrillsFaultDoesNotEndAPeriodicTask() {
    app.call(Periodic.class, "schedule", "drilled").value();

    Eventually.until("a third run", () -> app.call(Tally.class, "of", "drilled").number() >= 3);
  }

  @Test
  void aRejectionDoesNotEndAPeriodicTaskOnJava25() {
    try (App newest = App.withRules(RULES).jars("webflux5").jdk(25).start()) {
      for (String scheduler : List.of("executor", "timer", "forkJoin")) {
        assertRunsOn(newest, scheduler);
      }
    }
  }

  private static void assertRunsOn(App in, String scheduler) {
    in.call(Periodic.class, "schedule", scheduler).value();

    Eventually.until("a third run", () -> in.call(Tally.class, "of", scheduler).number() >= 3);
    assertThat(in.call(Tally.class, "of", "polled").number()).isZero();
    in.awaitLog("a periodic task did not catch", "legacy.safety.Periodic.poll");
  }

  @Test
  void aTasksOwnExceptionStillEndsItAndASingleTaskStillGetsItsRejection() {
    assertThat(app.call(Periodic.class, "awaitEnd", true).thrown().message()).contains("its own");
    assertThat(app.call(Periodic.class, "awaitEnd", false).rejected()).isTrue();
  }
}

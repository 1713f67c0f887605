package dev.resilience.it.results;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Running;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import legacy.results.AsyncBeans;
import legacy.results.Replies;
import legacy.results.Results;
import legacy.results.Scheduled;
import legacy.results.Script;
import legacy.results.Streams;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Methods that return a future other than a CompletableFuture, or a type of RxJava. */
class LaterResultsIT {
  private static final List<String> FUTURES =
      Stream.of("plain", "task", "unstarted", "forkJoin", "guava", "spring", "lazy", "latched")
          .map(name -> "Futures." + name)
          .toList();

  private static final List<String> RX =
      List.of(
          "Rx1.single",
          "Rx1.completable",
          "Rx1.observable",
          "Rx2.single",
          "Rx2.maybe",
          "Rx2.completable",
          "Rx2.observable",
          "Rx2.flowable",
          "Rx3.single",
          "Rx3.maybe",
          "Rx3.completable",
          "Rx3.observable",
          "Rx3.flowable");

  private static final String OWN = "Futures.own";

  private static final String RULES =
      """
      policies:
        two: {circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2, slowCallDurationThreshold: 1h, waitDurationInOpenState: 1h}}
        again: {retry: {maxAttempts: 3, waitDuration: 1ms, budget: false, idempotent: true}}
      rules:
        - {name: breaker, method: &all [%s], when: {thread: breaker}, per: target, policy: two}
        - {name: single, method: *all, when: {thread: single}, per: target, bulkhead: {maxConcurrentCalls: 1}}
        - {name: retry, method: *all, when: {thread: retry}, policy: again}
        - {name: timeout, method: *all, when: {thread: timeout}, timeout: 200ms}
        - {name: hang, method: *all, when: {thread: hang}, timeout: 100ms, policy: two}
        - {name: hedge, method: *all, when: {thread: hedge}, hedge: {delay: 20ms, idempotent: true}}
        - {name: value, method: *all, when: {thread: value}, fallback: [{value: spare}]}
        - {name: last, method: *all, when: {thread: last}, fallback: [{lastGood: {sameForAllCallers: true}}]}
        - {name: shadow, method: *all, when: {thread: shadow}, mode: shadow, per: target, policy: two, timeout: 1m, retry: {idempotent: true}, fallback: [{value: spare}]}
        - {name: wrapped, method: [legacy.results.Scheduled.outer*, legacy.results.Scheduled.inner*], policy: again, bulkhead: {maxConcurrentCalls: 1}}
        - {name: late, method: [legacy.results.Scheduled.late*, legacy.results.Scheduled.lateSerialized, legacy.results.Scheduled.eager], timeout: 200ms}
        - {name: lease, method: legacy.results.Scheduled.Lease.*, mode: forcedOpen}
        - {name: async, method: legacy.results.AsyncBeans.Reports.make, policy: again, bulkhead: {maxConcurrentCalls: 1}}
        - {name: streams, method: [legacy.results.Streams.numbers, legacy.results.Streams.withNull], policy: again}
        - {name: shared, method: legacy.results.Streams.shared, timeout: 200ms}
        - {name: timedReply, method: legacy.results.Replies.reading, when: {thread: timedReply}, timeout: 1m}
        - {name: hastyReply, method: legacy.results.Replies.reading, when: {thread: hastyReply}, timeout: 200ms}
        - {name: shadowReply, method: legacy.results.Replies.reading, when: {thread: shadowReply}, mode: shadow, timeout: 1m}
        - {name: narrowReply, method: legacy.results.Replies.reading, when: {thread: narrowReply}, bulkhead: {maxConcurrentCalls: 9}}
        - {name: events, method: legacy.results.Streams.events, mode: shadow, policy: two}
        - {name: cut, method: legacy.results.Streams.breaksOff, fallback: [{method: spare}]}
      """
          .formatted(String.join(", ", withOwn().map(name -> "legacy.results." + name).toList()));

  @AutoClose
  static final App app =
      App.withRules(RULES)
          .libraries(
              "com.google.guava:guava:33.5.0-jre",
              "org.springframework:spring-context:5.3.39",
              "io.reactivex:rxjava:1.2.10",
              "io.reactivex.rxjava2:rxjava:2.2.21",
              "io.reactivex.rxjava3:rxjava:3.1.10")
          .start();

  static Stream<String> all() {
    return Stream.concat(FUTURES.stream(), RX.stream());
  }

  static Stream<String> notRunByTheCaller() {
    return all().filter(method -> !method.equals("Futures.lazy"));
  }

  static Stream<String> withOwn() {
    return Stream.concat(all(), Stream.of(OWN, "Futures.ownStage"));
  }

  private static String await(String rule, String method, String steps) {
    return app.call(Results.class, "await", rule, method, script(rule, method, steps)).text();
  }

  private static String script(String rule, String method, String steps) {
    return rule + " " + method + ":" + steps;
  }

  private static String answer(String method, String value) {
    return method.endsWith("completable") ? "done" : value;
  }

  @AfterAll
  static void noStoppedSourceHasReachedTheHandlerOfUncaughtExceptions() {
    assertThat(app.call(Results.class, "uncaught").texts()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("withOwn")
  void failuresThatComeLaterOpenTheBreaker(String method) {
    assertThat(await("breaker", method, "fail")).isEqualTo("failed: down");
    Eventually.passes(() -> assertThat(await("breaker", method, "fail")).isEqualTo("rejected"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Futures.plain",
        "Futures.forkJoin",
        "Futures.guava",
        OWN,
        "Futures.ownStage",
        "Rx1.single",
        "Rx3.flowable"
      })
  void aCallerWhoHasItsOutcomeFindsThePermitFree(String method) {
    assertThat(app.call(Results.class, "awaitMany", "single", method, "free:ok").texts())
        .containsExactly("ok");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Futures.plain", "Futures.guava", OWN, "Rx2.single"})
  void thePermitIsHeldUntilTheOutcome(String method) {
    String script = script("single", method, "hang");
    Running first = app.start(Results.class, "await", "single", method, script);
    Eventually.until("it runs", () -> app.call(Script.class, "runs", script).number() == 1);
    assertThat(await("single", method, "ok")).isEqualTo("rejected");
    app.call(Script.class, "release", script).value();
    assertThat(first.await().text()).isEqualTo("hang");
  }

  @ParameterizedTest
  @MethodSource("all")
  void aFailureIsRetried(String method) {
    assertThat(await("retry", method, "fail,fail,ok")).isEqualTo(answer(method, "ok"));
  }

  @ParameterizedTest
  @MethodSource("all")
  void aFallbackAnswersInTheDeclaredType(String method) {
    assertThat(await("value", method, "fail")).isEqualTo(answer(method, "spare"));
    assertThat(await("last", method, "first,fail")).isEqualTo(answer(method, "first"));
    assertThat(await("last", method, "first,fail")).isEqualTo(answer(method, "first"));
  }

  @ParameterizedTest
  @MethodSource("notRunByTheCaller")
  void aTimeoutEndsTheCallersWaitAndCancelsOnlyASubscription(String method) {
    String script = script("timeout", method, "hang");
    assertThat(await("timeout", method, "hang")).isEqualTo("timed out");
    int interrupts = RX.contains(method) ? app.call(Script.class, "runs", script).number() : 0;
    Eventually.passes(
        () ->
            assertThat(app.call(Script.class, "interrupts", script).number())
                .isEqualTo(interrupts));
    app.call(Script.class, "release", script).value();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Futures.plain", "Futures.guava", "Futures.spring", "Rx1.single", "Rx3.maybe"})
  void aHedgeAnswersForAnAttemptThatHangs(String method) {
    assertThat(await("hedge", method, "hang,ok")).isEqualTo("ok");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Futures.plain", "Futures.task", "Futures.guava", "Futures.spring"})
  void theCallersCancelReachesTheWork(String method) {
    String script = script("cancel", method, "hang");
    assertThat(app.call(Results.class, "cancel", "retry", method, script).value()).isEqualTo(true);
    Eventually.until(
        "it is interrupted", () -> app.call(Script.class, "interrupts", script).number() == 1);
  }

  @Test
  void aFutureThatTheAgentCannotMakeHasItsHangsCountedAndTheLogSaysWhatIsLeftOff() {
    String script = script("hang", OWN, "hang");
    List<Running> hanging = app.startMany(2, Results.class, "await", "hang", OWN, script);
    app.awaitLog("hang", "CLOSED -> OPEN");
    assertThat(await("hang", OWN, "ok")).isEqualTo("rejected");
    app.call(Script.class, "release", script).value();
    assertThat(hanging).allMatch(call -> call.await().text().equals("hang"));
    app.awaitLog(
        "WARN",
        "Futures.own returns a legacy.results.Futures$Receipt, which the agent cannot make");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAsyncMethodAndItsProxyAreOneCall(boolean proxiesTheClass) {
    String script = "async " + proxiesTheClass + ":fail";
    assertThat(app.call(AsyncBeans.class, "await", proxiesTheClass, script).text())
        .isEqualTo("failed: down");
    assertThat(app.call(Script.class, "runs", script).number()).isEqualTo(3);
  }

  @ParameterizedTest
  @MethodSource("withOwn")
  void aShadowRuleCountsFailuresAndChangesNoCall(String method) {
    String steps = "fail,fail,fail,ok";
    for (int i = 0; i < 3; i++) {
      assertThat(await("shadow", method, steps)).isEqualTo("failed: down");
    }
    app.awaitLog("shadow (legacy.results." + method + ")", "CLOSED -> OPEN");
    assertThat(await("shadow", method, steps)).isEqualTo(answer(method, "ok"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"timedReply", "shadowReply", "narrowReply"})
  void aGetThatDoesWorkRunsOnceAndOnItsCallersThread(String rule) {
    for (String when : List.of("arrived", "pending", "polled")) {
      String script = script(rule, when, "first,fail");
      assertThat(app.call(Replies.class, "read", rule, script, when).text())
          .isEqualTo("first for ann");
      assertThat(app.call(Replies.class, "read", rule, script, when).text())
          .isEqualTo("threw garbled");
      assertThat(app.call(Script.class, "runs", script).number()).isEqualTo(2);
    }
    app.awaitLog("WARN", "Replies$Reading may do work of its own");
  }

  @Test
  void aTimeoutStopsAGetThatDoesWork() {
    assertThat(app.call(Replies.class, "read", "hastyReply", "hasty:hang", "pending").text())
        .isEqualTo("timed out");
  }

  /** Others may share the task, and would get the stop's exception for good. */
  @Test
  void aTimeoutDoesNotInterruptATaskThatItsCallersGetRuns() {
    String script = script("timeout", "Futures.lazy", "hang");
    Running call = app.start(Results.class, "await", "timeout", "Futures.lazy", script);
    app.awaitLog("a timeout does not stop a call inside FutureTask.run");
    app.call(Script.class, "release", script).value();

    assertThat(call.await().text()).isIn("timed out", "hang");
    assertThat(app.call(Script.class, "interrupts", script).number()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aWrapperAndTheMethodInsideItAreOneCallAcrossAScheduler(int version) {
    String script = "wrapped " + version + ":fail";
    assertThat(app.call(Scheduled.class, "awaitOuter", version, script).text())
        .isEqualTo("failed: down");
    assertThat(app.call(Script.class, "runs", script).number()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"release", "rollback"})
  void givingSomethingBackIsNeverRejectedButWhatFollowsItIs(String method) {
    assertThat(app.call(Scheduled.class, "giveBackAndTake", method).texts())
        .containsExactly("given back", "rejected");
  }

  @ParameterizedTest
  @ValueSource(strings = {"emitter", "serialized", "task"})
  void theLateErrorOfAStoppedSourceIsDroppedAndNoOtherIs(String source) {
    assertThat(app.call(Scheduled.class, "undeliverableAfterTimeout", source).texts())
        .containsExactly("timed out", "failed: unrelated");
  }

  @Test
  void theLogSaysThatAFailureBeforeTheMethodReturnsIsNotCovered() {
    app.call(Scheduled.class, "eager", "eager:fail").thrown(IOException.class);
    app.awaitLog("WARN", "Scheduled.eager threw java.io.IOException before it returned");
  }

  @Test
  void theTimeoutOfAWildcardLeavesAQuietStreamAlone() {
    assertThat(app.call(Scheduled.class, "awaitEvent").text()).isEqualTo("event");
    app.awaitLog("WARN", "Scheduled.lateEvents returns a stream that may be quiet");
  }

  @Test
  void aShadowRuleLeavesASubjectAsItIs() {
    assertThat(app.call(Streams.class, "getsItsSubject").value()).isEqualTo(true);
  }

  @Test
  void aStreamKeepsItsDemandAndItsNulls() {
    assertThat(app.call(Streams.class, "takeTwo").text()).isEqualTo("[1, 2] [2]");
    assertThat(app.call(Streams.class, "readNull").text()).isEqualTo("[a, null, b]");
  }

  @Test
  void aFallbacksStreamAnswersOnlyIfNothingWasEmitted() {
    assertThat(app.call(Streams.class, "read", "early:fail").text()).isEqualTo("[x, y, z]");
    assertThat(app.call(Streams.class, "read", "late:a").text()).isEqualTo("[a, failed: cut]");
  }

  @Test
  void aTimeoutSparesTheFutureBehindAnObservable() {
    assertThat(app.call(Streams.class, "awaitShared").text())
        .isEqualTo("timed out, cancelled: false");
  }
}

package dev.resilience.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import legacy.safety.Caching;
import legacy.safety.Locking;
import legacy.safety.OwnFutures;
import legacy.safety.ReactiveLending;
import legacy.safety.SharedWork;
import legacy.safety.Tally;
import legacy.safety.Uploading;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A policy leaves alone what a method's call shares with its caller, or with other calls. */
class SharedWorkIT {
  private static final String RULES =
      """
      rules:
        - {name: timed, method: [legacy.safety.Caching.timed*, legacy.safety.SharedWork.timed*], timeout: 300ms}
        - {name: cancelling, method: legacy.safety.SharedWork.cancellingMono, timeout: 100ms, cancelRunningFuture: true}
        - {name: replaced, method: [legacy.safety.Caching.replaced, legacy.safety.Caching.replacedMono], failedResults: [{isOk: false}], fallback: [{value: null}]}
        - {name: pooled, method: [legacy.safety.Locking.pooled*, legacy.safety.Locking.acquire], timeout: 1m, bulkhead: {maxThreadPoolSize: 4}}
        - {name: upload, method: legacy.safety.Uploading.store, retry: {idempotent: true, waitDuration: 1ms, budget: false}, fallback: [{method: spool}]}
        - {name: patient, method: legacy.safety.OwnFutures.patient, timeout: 1m}
        - {name: narrow, method: legacy.safety.OwnFutures.narrow, bulkhead: {maxConcurrentCalls: 1}}
        - {name: client, method: legacy.safety.ReactiveLending.Client.*, mode: forcedOpen}
      """;

  @AutoClose static final Server server = Server.start();
  @AutoClose static final App app = launch("3.4.34").start();

  private static Launch launch(String reactor) {
    return App.withRules(RULES)
        .libraries(
            "com.google.guava:guava:33.3.1-jre",
            "com.squareup.okhttp3:okhttp:3.14.9",
            "io.projectreactor:reactor-core:" + reactor,
            "org.apache.commons:commons-pool2:2.12.0");
  }

  @ParameterizedTest
  @CsvSource({
    "guava, 0",
    "registry, 0",
    "memo, 0",
    "local, 0",
    "fixed, 0",
    "shared, 0",
    "queue, 0",
    "keys, 0",
    "nodes, 0",
    "tracked, 1",
    "pruned, 1",
    "pool, 1"
  })
  void aDroppedResultStaysOpenInACacheButNotWhereItIsOnlyTracked(String where, int closes) {
    assertThat(app.call(Caching.class, "closesOf", where).number()).isEqualTo(closes);
    assertThat(app.call(Tally.class, "of", "initialized").number()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"fresh, 1", "hooked, 1", "cached, 0"})
  void aPublishersDroppedValueIsClosedOnceUnlessThePublisherKeepsIt(String how, int closes) {
    assertThat(app.call(Caching.class, "closesOfValue", how).number()).isEqualTo(closes);
  }

  @Test
  void aLateResultStaysOpenWhenItsFutureComesFromACachedOne() {
    assertThat(app.call(Caching.class, "closesOfDerived").number()).isZero();
  }

  @Test
  void aDroppedResultGoesBackToThePoolThatLentIt() {
    assertThat(app.call(Caching.class, "borrowedAfterTimeout").number()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"GET, /token", "POST, /audit"})
  void aTimeoutThatCanInterruptCancelsNoAsyncCall(String verb, String path) {
    Gate answer = new Gate();
    server.on(path, Reply.ok("").after(answer));
    app.call(SharedWork.class, "fetch", server.url("/warm")).value();
    assertThat(app.call(SharedWork.class, "timedSend", verb, server.url(path)).thrown().message())
        .contains("stopped the call");
    answer.open();

    assertThat(app.call(SharedWork.class, "outcomeOf", server.url(path)).text())
        .isEqualTo("answered");
  }

  @Test
  void aTimeoutThatCannotInterruptCancelsTheReadsAndNoWrite() {
    Gate answer = new Gate();
    server.on("/write", Reply.ok("").after(answer));
    server.on("/read", Reply.hang());
    app.call(SharedWork.class, "fetch", server.url("/warm")).value();
    app.call(SharedWork.class, "timedWriteThenRead", server.url("/write"), server.url("/read"))
        .thrown();
    answer.open();

    assertThat(app.call(SharedWork.class, "outcomeOf", server.url("/read")).text())
        .isEqualTo("failed");
    assertThat(app.call(SharedWork.class, "outcomeOf", server.url("/write")).text())
        .isEqualTo("answered");
  }

  @Test
  void aFutureTaskThatTheMethodRunsIsNotInterrupted() {
    Running first = app.start(SharedWork.class, "timedMemo");
    app.awaitLog("a timeout does not stop a call inside FutureTask.run");
    app.call(SharedWork.class, "letMemoEnd");

    assertThat(first.await().text()).isEqualTo("loaded");
    assertThat(app.call(SharedWork.class, "timedMemo").text()).isEqualTo("loaded");
  }

  @Test
  void theFutureBehindAMonoIsCancelledOnlyByItsSubscriberOrWhereTheRuleAsks() {
    assertFutureIsSpared(app);
  }

  private static void assertFutureIsSpared(App in) {
    assertThat(in.call(SharedWork.class, "cancelsFuture", "timeout").value()).isEqualTo(false);
    assertThat(in.call(SharedWork.class, "cancelsFuture", "asked").value()).isEqualTo(true);
    assertThat(in.call(SharedWork.class, "cancelsFuture", "subscriber").value()).isEqualTo(true);
  }

  @Test
  void aSocketThatATimeoutHasClosedSaysSo() {
    assertThat(app.call(SharedWork.class, "closedStates").text()).isEqualTo("false true false");
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 25})
  void socketsCachesAndANewerReactorBehaveTheSameOnOtherJdks(int jdk) {
    try (App other = launch("3.7.6").jdk(jdk).start()) {
      assertThat(other.call(SharedWork.class, "closedStates").text()).isEqualTo("false true false");
      assertThat(other.call(Caching.class, "closesOf", "registry").number()).isZero();
      assertThat(other.call(Caching.class, "closesOf", "tracked").number()).isOne();
      assertFutureIsSpared(other);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "field, failed 1",
    "list, failed 1",
    "map, failed 1",
    "session, spooled 3",
    "bytes, spooled 3"
  })
  void aStreamInsideAnArgumentRulesOutRetriesAndTheMethodFallback(String shape, String outcome) {
    assertThat(app.call(Uploading.class, "upload", shape).text()).isEqualTo(outcome);
  }

  @ParameterizedTest
  @CsvSource({"receiver, true", "field, true", "lock, true", "none, false"})
  void aCallerThatHoldsALockOfTheMethodsObjectKeepsTheCallOffThePool(String held, boolean stays) {
    assertThat(app.call(Locking.class, "staysWhileHolding", held).value()).isEqualTo(stays);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Lock", "Monitor"})
  void aMethodThatHasWaitedOnThePoolForItsCallersLockRunsOnItsCallersThreadFromThenOn(String kind) {
    assertThat(app.call(Locking.class, "holdingFar", kind).thrown().message())
        .contains("waits for a lock");
    app.awaitLog("WARN", "pooledFar" + kind, "a lock that its caller has");

    assertThat(app.call(Locking.class, "holdingFar", kind).text()).isEqualTo("entered");
  }

  @Test
  void aMethodThatTakesAPermitForItsCallerStaysOffThePool() {
    assertThat(app.call(Locking.class, "acquiresOnItsOwnThread").value()).isEqualTo(true);
    app.awaitLog("WARN", "Locking.acquire", "does not run on the thread pool");
  }

  @ParameterizedTest
  @CsvSource({"true, closed 0", "false, gave up"})
  void aCallersCompletionReachesTheMethodsOwnFuture(boolean normally, String outcome) {
    assertThat(app.call(OwnFutures.class, "complete", normally).text()).isEqualTo(outcome);
  }

  @Test
  void aFutureOfAClassOfItsOwnIsHandedOverUnlessTheRuleNeedsAnother() {
    assertThat(app.call(OwnFutures.class, "castUnderBulkhead").text()).isEqualTo("true true true");

    assertThat(app.call(OwnFutures.class, "castUnderTimeout").value()).isEqualTo(false);
    app.awaitLog("WARN", "OwnFutures.patient", "cannot be cast");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rollback", "release", "commit", "close"})
  void aPublisherThatGivesSomethingBackIsNotRejected(String method) {
    assertThat(app.call(ReactiveLending.class, "call", method).text()).isEqualTo("pong");
  }

  @Test
  void whatItsSubscriberDoesNextIsGuardedAgain() {
    assertThat(app.call(ReactiveLending.class, "call", "afterwards").rejected()).isTrue();
  }
}

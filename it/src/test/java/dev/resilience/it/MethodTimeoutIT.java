package dev.resilience.it;

import static dev.resilience.it.Scripts.awaitRuns;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import legacy.http.JdkHttp;
import legacy.policies.Script;
import legacy.policies.Stuck;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MethodTimeoutIT {
  private static final String RULES =
      """
      rules:
        - {name: stuck, method: legacy.policies.Stuck.on*, timeout: 250ms}
        - {name: busy, method: legacy.policies.Stuck.busy, timeout: 50ms, circuitBreaker: {slidingWindowSize: 1}}
        - {name: patient, method: legacy.policies.Stuck.patientAroundHasty, timeout: 1h}
        - {name: hasty, method: legacy.policies.Stuck.hastyAroundPatient, timeout: 250ms}
        - {name: long, method: legacy.policies.Stuck.longSleep, timeout: 1h}
        - {name: brief, method: legacy.policies.Stuck.brief, timeout: 1ms}
        - {name: retried, method: [legacy.policies.Stuck.retried, legacy.policies.Stuck.upload], timeout: 250ms, retry: {idempotent: true, waitDuration: 1ms}}
        - {name: unhurried, method: legacy.policies.Stuck.awaitInterrupt, timeout: 1h}
        - {name: client, method: legacy.http.JdkHttp.get*, timeout: 1s}
      """;

  @AutoClose static final Server server = Server.start();
  @AutoClose static final App app = App.withRules(RULES).start();

  /** The system accepts its connections, and nobody ever reads them. */
  @AutoClose final ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

  MethodTimeoutIT() throws IOException {}

  private static void assertTimedOut(Outcome outcome, Class<? extends Throwable> type) {
    assertThat(outcome.thrown(type).message())
        .startsWith("resilience: ")
        .contains("stopped the call", "timeout");
    assertThat(outcome.took()).isGreaterThanOrEqualTo(Duration.ofMillis(250));
    assertThat(outcome.leftInterrupted()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "onSleep",
        "onWait",
        "onFuture",
        "onSleepAndReinterrupt",
        "onSleepInALoop",
        "hastyAroundPatient"
      })
  void aWaitingThreadIsWokenAndKeepsNoInterrupt(String method) {
    assertTimedOut(app.call(Stuck.class, method), RuntimeException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"onRead", "onWrite", "onChannel", "onChannelStream", "onHandshake"})
  void aThreadOnASocketIsFreed(String method) {
    assertTimedOut(
        app.call(Stuck.class, method, silent.getLocalPort()), SocketTimeoutException.class);
  }

  @Test
  void aConnectThatGetsNoAnswerIsStopped() {
    assertTimedOut(app.call(Stuck.class, "onConnect"), SocketTimeoutException.class);
  }

  /** Asked to, 17 uses the sockets of Java 8 to 12. */
  @ParameterizedTest
  @ValueSource(ints = {17, 25})
  void theSocketsOfOtherJdksAreStoppedToo(int version) {
    try (App other =
        App.withRules(RULES).jdk(version).flags("-Djdk.net.usePlainSocketImpl").start()) {
      for (String method : List.of("onRead", "onWrite", "onChannel", "onChannelStream")) {
        assertTimedOut(
            other.call(Stuck.class, method, silent.getLocalPort()), SocketTimeoutException.class);
      }
      assertTimedOut(other.call(Stuck.class, "onConnect"), SocketTimeoutException.class);
      assertTimedOut(other.call(Stuck.class, "onSleep"), RuntimeException.class);
    }
  }

  @Test
  void whatCodeMakesOfBeingStoppedIsNotTakenForAnAnswer() {
    assertTimedOut(
        app.call(Stuck.class, "onReadAndSwallow", silent.getLocalPort()), RuntimeException.class);
    assertThat(app.call(Script.class, "runs", "swallowed").number()).isEqualTo(5);
  }

  @Test
  void aLoopThatTriesUntilItWorksEndsOnceTheServerAnswers() throws IOException {
    silent.setSoTimeout(60_000);
    Running call = app.start(Stuck.class, "onReadUntilItWorks", silent.getLocalPort());
    try (Socket unanswered = silent.accept()) {
      assertThat(unanswered.getInputStream().read()).isEqualTo(-1);
    }
    new Thread(this::hangUpOnEveryone).start();

    assertTimedOut(call.await(), RuntimeException.class);
  }

  private void hangUpOnEveryone() {
    try {
      while (true) {
        silent.accept().close();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  @Test
  void aFinallyBlockCanStillUseOtherSocketsAndItsChannels() {
    assertTimedOut(
        app.call(Stuck.class, "onReadThenCleanUp", silent.getLocalPort(), server.port()),
        SocketTimeoutException.class);
    assertThat(server.requests("/rollback")).hasSize(1);
    assertThat(app.folder().resolve("journal")).hasContent("H");
  }

  @Test
  void aLateResultOfWorkThatCannotBeStoppedIsHandedOverAndCountsAsATimeout() {
    assertThat(app.call(Stuck.class, "busy", 300).text()).isEqualTo("worked out");
    app.awaitLog("busy", "CLOSED -> OPEN", "timeout");
  }

  @Test
  void anInnerTimeoutLeavesTheOuterCallRunning() {
    assertThat(app.call(Stuck.class, "patientAroundHasty").value()).isNull();
  }

  @Test
  void eachAttemptHasItsOwnTimeout() {
    assertThat(app.call(Stuck.class, "retried", "again").text()).isEqualTo("again");
    assertThat(app.call(Script.class, "runs", "again").number()).isEqualTo(2);
  }

  @Test
  void anAttemptThatSwallowedItsTimeoutIsNotRepeatedWithAUsedStream() {
    assertTimedOut(app.call(Stuck.class, "uploadBytes"), RuntimeException.class);
    assertThat(app.call(Script.class, "runs", "upload").number()).isOne();
  }

  @Test
  void theApplicationsOwnInterruptIsNoTimeout() {
    Running call = app.start(Stuck.class, "awaitInterrupt", "own");
    awaitRuns(app, "own", 1);
    call.interrupt();

    assertThat(call.await().thrown().type()).isEqualTo("java.lang.InterruptedException");
  }

  @Test
  void aRealInterruptThatFollowsOursIsNotTakenBackWithIt() {
    Running call = app.start(Stuck.class, "onSleepThenHold", "hold-cleanup");
    awaitRuns(app, "hold-cleanup", 1);
    call.interrupt();
    app.call(Script.class, "open", "hold-cleanup");

    assertThat(call.await().leftInterrupted()).isTrue();
  }

  @Test
  void noInterruptReachesTheWorkAfterACallThatEndsAsItTimesOut() {
    assertThat(app.call(Stuck.class, "strayInterrupts", 1000).number()).isZero();
    assertThat(app.call(Script.class, "runs", "raced").number()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void aMethodsTimeoutEndsTheHttpRequestInsideIt(String method) {
    server.on("/hang", Reply.hang());

    assertTimedOut(app.call(JdkHttp.class, method, server.url("/hang")), Exception.class);
    Eventually.until("the connection is closed", () -> server.openConnections() == 0);
  }
}

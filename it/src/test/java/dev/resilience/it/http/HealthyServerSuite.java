package dev.resilience.it.http;

import static legacy.http.Ask.get;
import static legacy.http.Ask.post;
import static legacy.http.Ask.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import legacy.http.Driver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;

/** What works with a healthy server without the agent, and so must work with it in every client. */
abstract class HealthyServerSuite extends ClientCore {
  /** The tests that take a second or more run on one version of each client. */
  boolean runsSlowTests() {
    return true;
  }

  /** Other clients reach it in a retry. */
  boolean reachesNextAddressInOneAttempt() {
    return false;
  }

  /** Whether the client can be made to read a response's body before its call returns. */
  boolean canBuffer() {
    return true;
  }

  @Override
  String moreRules() {
    return """
        - {name: steady, http: "127.0.0.1/steady/**", timeout: 1s}
        - name: sluggish
          http: 127.0.0.1/sluggish/**
          circuitBreaker: {slidingWindowSize: 1, minimumNumberOfCalls: 1, slowCallDurationThreshold: 200ms, waitDurationInOpenState: 1h}
        - {name: quiet, http: "127.0.0.1/quiet/**", idleTimeout: 100ms}
        - {name: oneAttempt, http: two.test/once, timeout: 1s}
        - {name: addresses, http: two.test, timeout: 1s, policy: retries}
        - {name: cleanUp, method: legacy.http.Driver.sendAndCleanUp, timeout: 500ms}
        - {name: closed, http: "127.0.0.1/except/**", except: "GET 127.0.0.1/except/health", mode: forcedOpen}
        - {name: later, http: "127.0.0.1/except/**", policy: retries}
        """;
  }

  @Test
  void aClientRecoversFromAPooledConnectionAsItDoesWithoutARule() {
    List<String> seen = new ArrayList<>();
    for (String path : List.of("/unguarded/closed", "/retry/closed")) {
      try (Server idle = Server.start()) {
        send(get(idle.url("/unguarded/pooled")));
        idle.on(path, Reply.hangUp(), Reply.ok("again"));
        seen.add(send(post(idle.url(path), "x")).returned() + " " + idle.requests(path).size());
      }
    }
    assertThat(seen.get(1)).isEqualTo(seen.get(0));
  }

  @Test
  void aBodyThatKeepsMovingOutlastsTheTimeoutAndOneThatStopsDoesNot() throws IOException {
    assumeTrue(runsSlowTests() && Files.isReadable(Path.of("/proc/net/tcp")));
    // The first body is larger than the sockets' buffers. The second fits, so no write waits for
    // it.
    int large = 12 << 20;
    int small = 1 << 20;
    try (Server fast = Server.startReading(large / 2);
        Server slow = Server.startReading(small / 2);
        ServerSocket deaf = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      List<Running> uploads =
          List.of(
              start(put(fast.url("/steady/a"), "x").repeated(large)),
              start(put(slow.url("/steady/a"), "x").repeated(small)),
              start(put(slow.url("/steady/a"), "x").repeated(small).streamed()));
      Outcome stalled =
          send(put("http://127.0.0.1:" + deaf.getLocalPort() + "/steady/a", "x").repeated(small));
      assertThat(stalled.thrown().toString()).contains("timeout of 1s passed");
      assertThat(uploads).extracting(upload -> upload.await().text()).containsOnly("200 ok");
      assertThat(fast.requests())
          .extracting(request -> request.body().length())
          .containsExactly(large);
      assertThat(slow.requests())
          .extracting(request -> request.body().length())
          .containsExactly(small, small);
    }
  }

  @Test
  void aDownloadThatKeepsMovingOutlastsTheTimeoutAndOneThatStopsDoesNot() {
    assumeTrue(runsSlowTests());
    String body = "x".repeat(16);
    server.on("/steady/download", Reply.ok(body).trickling(Duration.ofMillis(100)));
    server.on("/steady/stalls", Reply.ok(body).stallMidBody(new Gate()));
    Running download = start(get(server.url("/steady/download")).buffering());
    if (canBuffer()) {
      Outcome stalled = send(get(server.url("/steady/stalls")).buffering());
      assertThat(stalled.thrown().toString()).contains("timeout of 1s passed");
    }
    assertThat(download.await().text()).isEqualTo("200 " + body);
    assertThat(server.requests("/steady/download")).hasSize(1);
  }

  @Test
  void anAnswerWhoseHeadComesLateIsSlowHoweverQuicklyItsBodyMoves() {
    assumeTrue(runsSlowTests());
    server.on("/sluggish/a", Reply.ok("late").after(Duration.ofMillis(400)));
    assertThat(text(get(server.url("/sluggish/a")).buffering())).isEqualTo("200 late");
    assertThat(send(get(server.url("/sluggish/a"))).rejected()).isTrue();
  }

  @Test
  void aStreamOfEventsOutlastsTheTimeout() {
    assumeTrue(runsSlowTests());
    Gate gate = new Gate();
    server.on(
        "/steady/events",
        Reply.ok("data: 1 data: 2")
            .header("Content-Type", "text/event-stream")
            .chunked()
            .stallMidBody(gate));
    server.on("/steady/hangs", Reply.hang());
    Running events = start(get(server.url("/steady/events")).header("Accept", "text/event-stream"));
    server.awaitRequests("/steady/events", 1);
    send(get(server.url("/steady/hangs"))).thrown(IOException.class);
    gate.open();
    assertThat(events.await().text()).isEqualTo("200 data: 1 data: 2");
  }

  @Test
  void aPostReachesTheSecondAddressOnceAndTheOneThatHungIsThenTriedLast() throws IOException {
    assumeTrue(OS.LINUX.isCurrentOs(), "only Linux has a second loopback address by default");
    try (Server second = Server.start();
        Backlog unused = new Backlog("127.0.0.2", second.port())) {
      String path = reachesNextAddressInOneAttempt() ? "/once" : "/retried";
      second.on(path, Reply.ok("paid").header("Connection", "close"));
      assertThat(text(post("http://two.test:" + second.port() + path, "1"))).isEqualTo("200 paid");
      assertThat(second.requests()).extracting(Request::body).containsExactly("1");
      assertThat(app.call(InetAddress.class, "getByName", "two.test").text())
          .isEqualTo("two.test/127.0.0.1");
    }
  }

  @Test
  void aRequestInAFinallyBlockIsSentAfterItsMethodHasTimedOut() {
    assumeTrue(runsSlowTests());
    server.on("/unguarded/work", Reply.hang());
    Outcome outcome =
        app.call(
            Driver.class,
            "sendAndCleanUp",
            driver,
            get(server.url("/unguarded/work")),
            post(server.url("/retry/unlock"), "x"));
    assertThat(outcome.thrown().message()).contains("timeout");
    assertThat(server.requests("/retry/unlock")).hasSize(1);
  }

  @Test
  void aStaticInitializersRequestIsNeitherRejectedNorStopped() {
    server.on("/quiet/a", Reply.ok("x").trickling(Duration.ofMillis(400)));
    Outcome outcome =
        app.call(
            Driver.class,
            "sendInInitializer",
            driver,
            get(server.url("/except/initializer")),
            get(server.url("/quiet/a")));
    assertThat(outcome.text()).isEqualTo("200 ok, 200 x");
  }

  @Test
  void exceptLeavesARequestToLaterRules() {
    server.on("/except/health", Reply.status(503), Reply.ok("up"));
    assertThat(text(get(server.url("/except/health")))).isEqualTo("200 up");
    assertThat(send(post(server.url("/except/health"), "x")).rejected()).isTrue();
    assertThat(send(get(server.url("/except/other"))).rejected()).isTrue();
  }
}

package dev.resilience.it;

import static dev.resilience.it.QueueFiles.awaitEmpty;
import static dev.resilience.it.QueueFiles.bodies;
import static dev.resilience.it.QueueFiles.waiting;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.QueueLoad.Write;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import legacy.queue.Till;
import legacy.queue.Writers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** How a backlog is worked off. Each rule has a path and a directory of its own name. */
class QueueCatchUpIT {
  private static final Duration LATENCY = Duration.ofMillis(50);

  @AutoClose static final App app = App.withRules(rules()).trustingTestKey().start();
  @AutoClose final Server server = Server.start();

  private static String rule(String name, Object directory, String more) {
    return "  - {name: %1$s, http: POST 127.0.0.1/%1$s, fallback: [{queue: {directory: '%2$s'}}]%3$s}\n"
        .formatted(name, directory, more);
  }

  private static String rules() {
    StringBuilder rules = new StringBuilder("rules:\n");
    for (String name : List.of("single", "shared", "held", "reuse", "closing")) {
      rules.append(rule(name, name, ""));
    }
    return rules
        + rule(
            "steady",
            "steady",
            ", circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2, waitDurationInOpenState: 500ms}")
        + rule(
            "limited", "limited", ", rateLimiter: {limitForPeriod: 2, limitRefreshPeriod: 500ms}")
        + rule("timed", "timed", ", timeout: 1s")
        + rule("narrow", "narrow", ", bulkhead: {maxConcurrentCalls: 2}");
  }

  private static Path queue(String name) {
    return app.folder().resolve(name);
  }

  private static List<String> enqueue(Server target, String name, int count) {
    List<String> bodies = IntStream.range(0, count).mapToObj(Integer::toString).toList();
    for (String body : bodies) {
      assertThat(app.call(Till.class, "post", target.url("/" + name), body).text())
          .isEqualTo("202 queue");
    }
    return bodies;
  }

  private List<Write> throughAnOutage(String name, int perSecond, App... apps) {
    QueueLoad load = new QueueLoad(server, "/" + name, () -> LATENCY, perSecond, apps);
    List<Write> writes;
    try {
      Eventually.until("writes go direct", () -> load.directInARow() >= 10);
      load.outage(Duration.ofMillis(200));
      Eventually.until("writes go direct again", () -> load.directInARow() >= 20);
    } finally {
      writes = load.stop();
    }
    assertThat(writes).map(Write::status).containsOnly(200, 202);
    load.assertStoredOnceAndInOrder(writes);
    return writes;
  }

  @Test
  void writesThatComeFasterThanOneAtATimeCanBeDeliveredGoDirectAgain() {
    throughAnOutage("steady", 40, app);
  }

  @Test
  void oneWriterThatNeverPausesGoesDirectAgainAndNoneOfItsWritesOverlap() {
    throughAnOutage("single", 0, app);

    assertThat(server.peakConcurrency()).isOne();
  }

  @Test
  void twoBusyJvmsOnOneDirectoryGoDirectAgain() {
    try (App other = App.withRules("rules:\n" + rule("shared", queue("shared"), "")).start()) {
      other.call(Till.class, "post", server.url("/warm-up"), "");
      List<Write> writes = throughAnOutage("shared", 25, app, other);

      assertThat(
              writes.stream()
                  .filter(write -> write.status() == 202)
                  .map(write -> write.body().substring(0, 4)))
          .contains("app0", "app1");
    }
  }

  @Test
  void aWriterIsHeldForTwiceTheLatencyAndAnInterruptLeavesItIts202() {
    Duration latency = Duration.ofMillis(750);
    Gate gate = new Gate();
    server.on("/held", Reply.ok("").after(latency), Reply.ok("").after(gate), Reply.ok(""));
    server.down();
    enqueue(server, "held", 2);
    server.up();
    server.awaitRequests("/held", 2);

    Running blocking = app.start(Till.class, "post", server.url("/held"), "interrupted");
    Eventually.until("it is stored", () -> waiting(queue("held")).size() == 2);
    blocking.interrupt();
    assertThat(blocking.await().text()).isEqualTo("202 queue");
    Running async = app.start(Writers.class, "burst", server.url("/held"), 100);
    List<Write> burst = async.await().texts().stream().map(Write::parse).toList();
    gate.open();

    assertThat(burst)
        .hasSize(100)
        .allMatch(write -> write.status() == 202)
        .allMatch(write -> write.ended() - write.began() >= 2 * latency.toNanos());
    assertThat(burst)
        .as("calls begun while the first was held")
        .filteredOn(write -> write.began() < burst.get(0).ended())
        .hasSizeGreaterThan(1);
    awaitEmpty(queue("held"));
    assertThat(bodies(server, "/held"))
        .hasSize(103)
        .startsWith("0", "1", "interrupted")
        .doesNotHaveDuplicates();
  }

  /** The test plays another JVM, which delivers the lane and reports a latency of an hour. */
  @Test
  void aHoldEndsWithinTheRulesTimeout() throws IOException {
    server.down();
    Path lane = queue("timed").resolve("127.0.0.1_" + server.port());
    Files.createDirectories(lane.getParent());
    try (FileChannel lock =
        FileChannel.open(
            Path.of(lane + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      assertThat(lock.lock().isValid()).isTrue();
      enqueue(server, "timed", 1);
      ByteBuffer status = ByteBuffer.allocate(28);
      status
          .putLong(System.currentTimeMillis() + 2500)
          .putLong(0)
          .putLong(Duration.ofHours(1).toNanos());
      CRC32 checksum = new CRC32();
      checksum.update(status.array(), 0, status.position());
      Files.write(Path.of(lane + ".status"), status.putInt((int) checksum.getValue()).array());

      Write write =
          Write.parse(app.call(Writers.class, "burst", server.url("/timed"), 1).texts().get(0));

      assertThat(write.status()).isEqualTo(202);
      // Without the timeout the hold would be 30 s.
      assertThat(Duration.ofNanos(write.ended() - write.began()))
          .isBetween(Duration.ofMillis(900), Duration.ofSeconds(29));
    }
  }

  @Test
  void deliveriesReuseTheirConnection() {
    try (Server secure = Server.startHttps()) {
      secure.on("/reuse", Reply.ok("sized"), Reply.ok("in chunks").chunked());
      secure.down();
      List<String> sent = enqueue(secure, "reuse", 12);
      secure.up();

      awaitEmpty(queue("reuse"));
      assertThat(bodies(secure, "/reuse")).isEqualTo(sent);
      assertThat(secure.acceptedConnections()).isLessThan(6);
    }
  }

  @Test
  void aReusedConnectionThatBreaksRepeatsNothingAndIsNotRiskedAgain() {
    server.on("/closing", Reply.ok(""), Reply.hangUp(), Reply.ok(""));
    server.down();
    List<String> sent = enqueue(server, "closing", 4);
    server.up();

    awaitEmpty(queue("closing"));
    assertThat(bodies(server, "/closing")).isEqualTo(sent);
    assertThat(QueueFiles.reasons(queue("closing"))).containsExactly("uncertain");
    assertThat(server.acceptedConnections()).isGreaterThanOrEqualTo(4);
  }

  @Test
  void deliveriesKeepToTheRulesRateLimit() {
    server.down();
    enqueue(server, "limited", 7);
    long upAt = System.nanoTime();
    server.up();

    List<Request> requests = server.awaitRequests("/limited", 7);
    assertThat(requests.get(6).nanoTime() - upAt).isGreaterThan(1_450_000_000L);
  }

  @Test
  void deliveriesKeepToTheRulesBulkhead() {
    Gate gate = new Gate();
    server.on(
        "/narrow",
        Reply.ok("").after(Duration.ofMillis(200)),
        Reply.ok("").after(gate),
        Reply.ok("").after(LATENCY));
    server.down();
    enqueue(server, "narrow", 2);
    server.up();
    server.awaitRequests("/narrow", 2);
    app.call(Writers.class, "burst", server.url("/narrow"), 20);
    gate.open();

    awaitEmpty(queue("narrow"));
    assertThat(server.requests("/narrow")).hasSize(22);
    assertThat(server.peakConcurrency()).isEqualTo(2);
  }
}

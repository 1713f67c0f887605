package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.QueueLoad;
import dev.resilience.it.QueueLoad.Write;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Server;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/**
 * How long a queue takes to catch up after an outage of 1 s.
 *
 * <p>A server takes 200 ms for each write, and answers 503 during the outage. Writes have an
 * Idempotency-Key, and go through the JDK's HttpClient under a rule with a timeout of 5 s and the
 * default queue. The time runs from the end of the outage to the start of the last write that got a
 * 202. Each row also checks that every write was stored once and in order.
 */
class QueueBenchmarkIT {
  private static final int LATENCY_MILLIS = Bench.size(200, 20);

  private final Bench table =
      new Bench(
          "The queue after an outage of 1 s",
          "load",
          "direct again after",
          "writes queued",
          "writes failed",
          "median wait for a 202",
          "most at once at the server",
          "connections");

  @Test
  void afterAnOutageOfOneSecond() {
    Supplier<Duration> even = () -> Duration.ofMillis(LATENCY_MILLIS);
    Random random = new Random(1);
    measure("20 writes a second", 20, even);
    if (Bench.FULL) {
      measure("200 writes a second", 200, even);
      measure("one writer that never pauses", 0, even);
      measure(
          "20 writes a second, with exponential latency",
          20,
          () -> Duration.ofMillis((long) (LATENCY_MILLIS * random.nextExponential())));
    }
    table.print();
  }

  private void measure(String name, int perSecond, Supplier<Duration> latency) {
    try (Server server = Server.start();
        App app =
            App.withRules(
                    "rules: [{name: events, http: POST 127.0.0.1, timeout: 5s, fallback: [{queue: {directory: queue}}]}]")
                .start()) {
      QueueLoad load = new QueueLoad(server, "/events", latency, perSecond, app);
      int settled = Bench.size(3 * Math.max(5, perSecond), 3);
      awaitDirect(load, settled);
      load.outage(Duration.ofMillis(Bench.size(1000, 100)));
      long recoveredAt = System.nanoTime();
      awaitDirect(load, settled);
      List<Write> writes = load.stop();
      load.assertStoredOnceAndInOrder(writes);

      List<Write> queued = writes.stream().filter(write -> write.status() == 202).toList();
      assertThat(queued).isNotEmpty();
      long[] waits =
          queued.stream().mapToLong(write -> write.ended() - write.began()).sorted().toArray();
      table.row(
          name,
          Bench.format("%.1f s", (queued.get(queued.size() - 1).began() - recoveredAt) / 1e9),
          queued.size(),
          writes.stream().filter(write -> write.status() / 100 != 2).count(),
          Bench.format("%.0f ms", waits[waits.length / 2] / 1e6),
          server.peakConcurrency(),
          server.acceptedConnections());
    }
  }

  private static void awaitDirect(QueueLoad load, int writes) {
    Awaitility.await().atMost(Duration.ofMinutes(4)).until(() -> load.directInARow() >= writes);
  }
}

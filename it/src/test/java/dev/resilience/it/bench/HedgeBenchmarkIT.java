package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import legacy.overload.Workers;
import org.junit.jupiter.api.Test;

/**
 * What hedging does to p99 when 2% of requests stall, and how many more it sends.
 *
 * <p>A server answers in 15 to 25 ms, evenly spread, and holds every 50th request, hedges included,
 * for 1 s. The load is open-loop, 40 requests a second for 25 s through the JDK's HttpClient. Each
 * rule has its own path and gets the same arrivals, all at the same time. Nothing is left out, not
 * even the first calls, from which {@code p95} is learned. Requests are counted at the server.
 */
class HedgeBenchmarkIT {
  @Test
  void withTwoPercentOfRequestsStalling() {
    List<String> delays = List.of("none", "p95", "50ms");
    try (Server server = Server.start();
        App app =
            App.withRules(
                    """
                    rules:
                      - {name: learned, http: "*/p95", hedge: {delay: p95}}
                      - {name: fixed, http: "*/50ms", hedge: {delay: 50ms}}
                      - {name: warm-up, http: "*/warm-up", hedge: {delay: 1ms}}
                      - {name: none, http: "*"}
                    """)
                .start()) {
      Requests.Load warmUp = new Requests.Load(100, Bench.size(3_000, 1), 30_000);
      warmUp.await(warmUp.start(app, server.url("/warm-up")));
      delays.forEach(delay -> serve(server, "/" + delay));
      Requests.Load load = new Requests.Load(40, Bench.size(25_000, 500), 60_000);
      List<Requests> runs =
          delays.stream().map(delay -> load.start(app, server.url("/" + delay))).toList().stream()
              .map(load::await)
              .toList();

      Requests plain = runs.get(0);
      assertThat(runs).allMatch(run -> run.count(200) == plain.sent());
      assertThat(server.requests("/none")).hasSize(plain.sent());
      assertThat(server.requests("/50ms")).hasSizeGreaterThan(plain.sent());
      assertThat(plain.percentileMillis(100)).isGreaterThanOrEqualTo(1000);

      Bench table =
          new Bench(
              "Hedging, with 2% of requests stalling",
              "delay", "p50 ms", "p99 ms", "p99 falls by", "extra requests");
      for (int i = 0; i < runs.size(); i++) {
        Requests run = runs.get(i);
        double extra = server.requests("/" + delays.get(i)).size() / (double) run.sent() - 1;
        table.row(
            delays.get(i),
            Bench.format("%.0f", run.percentileMillis(50)),
            Bench.format("%.0f", run.percentileMillis(99)),
            i == 0 ? "" : Bench.atLeast(plain.percentileMillis(99) / run.percentileMillis(99), 5),
            i == 0 ? "" : Bench.against(extra, 0.1));
      }
      table.print();
    }
  }

  private static void serve(Server server, String path) {
    AtomicInteger received = new AtomicInteger();
    Random spread = new Random(1);
    server.on(
        path,
        request -> {
          if (received.incrementAndGet() % 50 == 2) {
            return Reply.ok("late").after(Duration.ofSeconds(1));
          }
          Workers.sleep(spread.nextInt(15, 26));
          return Reply.ok("ok");
        });
  }
}

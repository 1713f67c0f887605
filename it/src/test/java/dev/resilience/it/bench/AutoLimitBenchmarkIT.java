package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import legacy.overload.OpenLoad;
import legacy.overload.Workers;
import org.junit.jupiter.api.Test;

/**
 * {@code maxConcurrentCalls: auto} against the best fixed limit for each phase.
 *
 * <p>A server takes 100 ms for a request on one of 16 workers, which makes 160 a second. After 10 s
 * it has 4 workers, and 20 s later 16 again, for 10 s. Requests wait in line for a worker, up to
 * 200 of them, and are worked on even if their client has left.
 *
 * <p>The load is open-loop, 100 requests a second through the JDK's HttpClient, and a user leaves
 * after 500 ms. Goodput is the 200s within that time, by the phase in which a request was due, so
 * the time that a limit needs to adapt counts against it. Each rule has its own copy of the server
 * and gets the same arrivals, all at the same time.
 */
class AutoLimitBenchmarkIT {
  private static final int WORKERS = 16;
  private static final int FALL = Bench.size(10_000, 300);
  private static final int RETURN = FALL + Bench.size(20_000, 400);
  private static final int END = RETURN + Bench.size(10_000, 300);
  private static final List<String> FIXED = Bench.size(List.of("8", "16", "32"), List.of("2"));

  @Test
  void whileCapacityFallsFourfoldAndComesBack() {
    List<String> limits = Stream.concat(FIXED.stream(), Stream.of("none", "auto")).toList();
    try (Server server = Server.start();
        App app = App.withRules(rules(server, limits)).start()) {
      Requests.Load warmUp = new Requests.Load(300, Bench.size(2_000, 1), 30_000);
      warmUp.await(warmUp.start(app, server.url("/warm-up")));
      Requests.Load load = new Requests.Load(Bench.size(100, 40), END, Bench.size(500, 30_000));
      List<Workers> servers = limits.stream().map(limit -> serve(server, "/" + limit)).toList();

      long start = System.nanoTime();
      List<Running> running =
          limits.stream().map(limit -> load.start(app, server.url("/" + limit))).toList();
      Workers.sleepUntil(start + FALL * 1_000_000L);
      servers.stream()
          .map(
              each ->
                  CompletableFuture.runAsync(
                      () -> each.withdraw(WORKERS * 3 / 4), task -> new Thread(task).start()))
          .toList()
          .forEach(CompletableFuture::join);
      Workers.sleepUntil(start + RETURN * 1_000_000L);
      servers.forEach(each -> each.restore(WORKERS * 3 / 4));
      Map<String, Requests> runs = new LinkedHashMap<>();
      for (int i = 0; i < limits.size(); i++) {
        runs.put(limits.get(i), load.await(running.get(i)));
      }

      assertThat(runs.get("none").count(OpenLoad.REJECTED)).isZero();
      assertThat(runs.get(FIXED.get(0)).count(OpenLoad.REJECTED)).isPositive();
      assertThat(runs.get("auto").count(200)).isPositive();
      app.awaitLog("limit-auto", "bulkhead");
      print(runs);
    }
  }

  private static String rules(Server server, List<String> limits) {
    return limits.stream()
        .filter(limit -> !limit.equals("none"))
        .map(
            limit ->
                "  - {name: limit-%1$s, http: '%2$s/%1$s', bulkhead: {maxConcurrentCalls: %1$s}}\n"
                    .formatted(limit, server.address()))
        .collect(Collectors.joining("", "rules:\n", "  - {name: warm-up, http: '*/warm-up'}"));
  }

  private static Workers serve(Server server, String path) {
    Workers workers = new Workers(WORKERS);
    server.on(
        path,
        request -> {
          if (workers.waiting() >= 200) {
            return Reply.status(503);
          }
          workers.run(() -> Workers.sleep(100));
          return Reply.ok("ok");
        });
    return workers;
  }

  private static void print(Map<String, Requests> runs) {
    Bench table =
        new Bench(
            "Goodput a second while capacity falls fourfold and comes back",
            "limit",
            "healthy",
            "a quarter of the capacity",
            "healthy again",
            "rejected while healthy",
            "rejected once healthy again");
    runs.forEach(
        (limit, run) ->
            table.row(
                limit,
                Bench.format("%.1f", run.between(0, FALL).goodput()),
                Bench.format("%.1f", run.between(FALL, RETURN).goodput()),
                Bench.format("%.1f", run.between(RETURN, END).goodput()),
                run.between(0, FALL).count(OpenLoad.REJECTED),
                run.between(RETURN, END).count(OpenLoad.REJECTED)));
    long rejected = runs.get("auto").between(0, FALL).count(OpenLoad.REJECTED);
    table.row(
        "auto over the best fixed limit",
        shareOfBest(runs, 0, FALL),
        shareOfBest(runs, FALL, RETURN),
        shareOfBest(runs, RETURN, END),
        rejected + " (target 0: " + (rejected == 0 ? "met)" : "MISSED)"),
        "");
    table.print();
  }

  private static String shareOfBest(Map<String, Requests> runs, int from, int to) {
    double best =
        FIXED.stream()
            .mapToDouble(limit -> runs.get(limit).between(from, to).goodput())
            .max()
            .orElseThrow();
    return Bench.atLeast(runs.get("auto").between(from, to).goodput() / best, 0.9);
  }
}

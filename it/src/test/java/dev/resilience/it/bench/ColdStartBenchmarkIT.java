package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import legacy.overload.OpenLoad;
import legacy.overload.Workers;
import org.junit.jupiter.api.Test;

/**
 * How a service recovers that collapses under full load while it is cold, with and without {@code
 * rampUp} and {@code healthCheck}.
 *
 * <p>The service has 10 workers. A request takes 400 ms just after a start, and evenly less with
 * each one served, down to 50 ms from the 200th on: its capacity grows from 25 to 200 a second.
 * When 30 requests are in line it crashes, answers 503 for 3 s, on its health path too, and starts
 * cold again. The run begins with such a crash.
 *
 * <p>The load is open-loop, 100 requests a second for 30 s through the JDK's HttpClient, and a user
 * leaves after 2 s. Each rule has a breaker that waits 2 s, its own copy of the service and the
 * same arrivals, all at the same time. A service has recovered when its last request that was not
 * served was due, provided that 5 s follow. Transitions are counted in the agent's log.
 */
class ColdStartBenchmarkIT {
  private static final int MILLIS = Bench.size(30_000, 1_000);
  private static final List<String> RULES = List.of("breaker", "healthCheck", "rampUp", "both");

  private static final class Service {
    private final Workers workers = new Workers(10);
    private long upAt;
    private int served;
    private int crashes;

    /** A miniature stays down, so that its breaker opens however slow the machine is. */
    synchronized void crash() {
      upAt = System.nanoTime() + Bench.size(3, 3_600) * 1_000_000_000L;
      served = 0;
      crashes++;
    }

    synchronized boolean isUp() {
      return System.nanoTime() - upAt >= 0;
    }

    synchronized int crashes() {
      return crashes;
    }

    Reply answer() {
      synchronized (this) {
        if (isUp() && workers.waiting() >= 30) {
          crash();
        }
      }
      workers.run(() -> Workers.sleep(nextMillis()));
      return health();
    }

    Reply health() {
      return Reply.status(isUp() ? 200 : 503);
    }

    private synchronized long nextMillis() {
      return isUp() ? 50 + 350L * Math.max(0, 200 - served++) / 200 : 0;
    }
  }

  @Test
  void afterACrashUnderFullLoad() {
    try (Server server = Server.start();
        App app =
            App.withRules(
                    """
                    policies:
                      base: {timeout: 1m, circuitBreaker: {waitDurationInOpenState: %s}}
                    rules:
                      - {name: breaker, http: "*/breaker", policy: base}
                      - {name: healthCheck, http: "*/healthCheck", policy: base, circuitBreaker: {healthCheck: /healthCheck/health}}
                      - {name: rampUp, http: "*/rampUp", policy: base, circuitBreaker: {rampUp: 15s}}
                      - {name: both, http: "*/both", policy: base, circuitBreaker: {rampUp: 15s, healthCheck: /both/health}}
                      - {name: warm-up, http: "*"}
                    """
                        .formatted(Bench.size("2s", "100ms")))
                .start()) {
      Requests.Load warmUp = new Requests.Load(300, Bench.size(2_000, 1), 30_000);
      warmUp.await(warmUp.start(app, server.url("/warm-up")));
      Requests.Load load =
          new Requests.Load(Bench.size(100, 30), MILLIS, Bench.size(2_000, 30_000));
      Map<String, Service> services = new HashMap<>();
      Map<String, Running> running = new HashMap<>();
      for (String rule : RULES) {
        Service service = new Service();
        service.crash();
        services.put(rule, service);
        server.on("/" + rule, request -> service.answer());
        server.on("/" + rule + "/health", request -> service.health());
        running.put(rule, load.start(app, server.url("/" + rule)));
      }
      Map<String, Requests> runs = new HashMap<>();
      RULES.forEach(rule -> runs.put(rule, load.await(running.get(rule))));
      app.endMain();

      Bench table =
          new Bench(
              "A cold service that collapses under full load",
              "rule",
              "further crashes",
              "transitions",
              "opened again after closing",
              "users' calls that failed",
              "share served",
              "recovered after");
      for (String rule : RULES) {
        Requests run = runs.get(rule);
        assertThat(server.requests("/" + rule))
            .hasSize(run.sent() - (int) run.count(OpenLoad.REJECTED));
        String guard = rule + " (" + server.address() + "): ";
        int openings = app.logLines(guard + "CLOSED -> OPEN").size();
        assertThat(openings).as("openings of %s", rule).isPositive();
        table.row(
            rule,
            services.get(rule).crashes() - 1,
            app.logLines(guard, " -> ").size(),
            (openings - 1)
                + (rule.equals("both")
                    ? " (target 0: " + (openings == 1 ? "met)" : "MISSED)")
                    : ""),
            run.count(503) + run.count(OpenLoad.UNANSWERED),
            Bench.format("%.2f", run.count(200) / (double) run.sent()),
            recovery(run));
      }
      table.print();
    }
  }

  private static String recovery(Requests run) {
    double last =
        run.samples.stream()
            .filter(sample -> sample.status() != 200)
            .mapToDouble(Requests.Sample::dueMillis)
            .max()
            .orElse(0);
    return last > MILLIS - 5_000 ? "never" : Bench.format("%.1f s", last / 1000);
  }
}

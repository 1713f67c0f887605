package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Needs;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import legacy.hosts.Downloads;
import org.junit.jupiter.api.Test;

/**
 * How often the agent's threads wake in a JVM that has made one call and is then idle, as Linux
 * counts their voluntary context switches. Then the rules are saved, and the time is taken until
 * the log says that they are in force. Each save meets a JVM that has become idle again.
 */
class IdleBenchmarkIT {
  private static final int SETTLE_MILLIS = Bench.size(12_000, 0);
  private static final int SECONDS = Bench.size(20, 1);
  private static final int SAVES = Bench.size(5, 1);
  private static final String RULES =
      """
      rules:
        - {name: web, http: "*", circuitBreaker: {healthCheck: /health}, bulkhead: {maxConcurrentCalls: auto}, retry: true, timeout: %ds}
        - {name: database, jdbc: "*", circuitBreaker: true, timeout: 30s}
      """;

  @Test
  void wakeUpsOfAnIdleAgent() throws Exception {
    Needs.that(Files.isDirectory(Path.of("/proc/self/task")), "counting wake-ups needs Linux");
    Map<String, String> files = new LinkedHashMap<>();
    files.put("HTTP and JDBC rules", "");
    if (Bench.FULL) {
      files.put("with the admin port", "admin: {port: 0}\n");
    }
    Bench table =
        new Bench("An idle JVM", "rules", "wake-ups a second", "by thread", "slowest save, in s");
    try (Server server = Server.start()) {
      server.on("/", Reply.ok("hello"));
      for (Map.Entry<String, String> file : files.entrySet()) {
        try (App app = App.withRules(file.getValue() + RULES.formatted(10)).start()) {
          app.call(Downloads.class, "firstLine", server.url("/")).value();
          Map<String, Double> rates = wakeUpsASecond(app);
          assertThat(rates).containsKey("rule");
          table.row(
              file.getKey(),
              Bench.against(rates.values().stream().mapToDouble(rate -> rate).sum(), 3),
              rates.entrySet().stream()
                  .map(rate -> Bench.format("%s %.2f", rate.getKey(), rate.getValue()))
                  .collect(Collectors.joining(", ")),
              Bench.against(slowestSave(app, file.getValue()), 2));
        }
      }
    }
    table.print();
  }

  private static Map<String, Double> wakeUpsASecond(App app) throws Exception {
    Thread.sleep(SETTLE_MILLIS);
    Map<Path, Long> before = switches(app);
    Thread.sleep(SECONDS * 1000L);
    Map<String, Double> rates = new TreeMap<>();
    for (Map.Entry<Path, Long> thread : switches(app).entrySet()) {
      long count = thread.getValue() - before.getOrDefault(thread.getKey(), 0L);
      if (count > 0) {
        rates.merge(
            thread.getKey().getFileName().toString(), (double) count / SECONDS, Double::sum);
      }
    }
    return rates;
  }

  /** The key is the thread's id and then its job, of which Linux keeps four letters. */
  private static Map<Path, Long> switches(App app) throws IOException {
    Map<Path, Long> counts = new TreeMap<>();
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + app.pid() + "/task"))) {
      for (Path thread : threads.toList()) {
        try {
          String status = Files.readString(thread.resolve("status"));
          if (status.startsWith("Name:\tresilience-")) {
            counts.put(
                thread.resolve(status.substring(status.indexOf('-') + 1, status.indexOf('\n'))),
                Long.parseLong(
                    status.replaceFirst("(?s).*\nvoluntary_ctxt_switches:\t(\\d+).*", "$1")));
          }
        } catch (NoSuchFileException ended) {
          // Only the threads that stay are counted.
        }
      }
    }
    return counts;
  }

  private static double slowestSave(App app, String top) throws InterruptedException {
    long slowest = 0;
    for (int save = 1; save <= SAVES; save++) {
      Thread.sleep(Bench.size(3_000 + 170 * save, 0)); // Each meets another phase of the polling.
      long start = System.nanoTime();
      app.rewriteRules(top + RULES.formatted(10 + save));
      app.awaitLogLines(save, "reloaded");
      slowest = Math.max(slowest, System.nanoTime() - start);
    }
    return slowest / 1e9;
  }
}

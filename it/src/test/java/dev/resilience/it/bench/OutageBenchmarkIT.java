package dev.resilience.it.bench;

import static dev.resilience.it.bench.OutageApplication.LOST;
import static dev.resilience.it.bench.OutageApplication.PERIOD_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.core.Registry;
import io.github.resilience4j.decorators.Decorators;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.timelimiter.TimeLimiter;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import legacy.overload.Workers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * What an outage costs with no agent, with Resilience4j's defaults wired by hand, and with the
 * agent under the README's rules. {@code -Dbench.rules=FILE} takes other rules.
 *
 * <p>Each contestant is one JVM that plays all rows side by side, each row against a server of its
 * own. A row is ten calls or messages a second: 15 s before the outage, which fills Resilience4j's
 * window, and 70 s after it, which is longer than Resilience4j's wait. A call is lost unless it is
 * served within 10 s. A message is lost if it is never served; the listener's container has
 * Spring's defaults, so a message whose listener throws does not come back.
 *
 * <p>The time to recover runs from the end of the outage until nothing more is lost and a call or
 * message is served within a second of being due, so it includes working off a backlog.
 */
class OutageBenchmarkIT {
  private static final int BEFORE_MILLIS = Bench.size(15_000, 500);
  private static final int AFTER_MILLIS = Bench.size(70_000, 2_000);
  private static final int SLOW_MILLIS = 3_000;
  private static final int ALLOWANCE = 2_000 / PERIOD_MILLIS;

  /** Two minutes are exactly two of Resilience4j's waits. This length shows what that is worth. */
  private static final int OFF_BEAT_SECONDS = 130;

  private enum Fault {
    /** The server holds every request, and answers them all when the outage ends. */
    PAUSE("pause"),
    /** The server resets its connections and refuses new ones. */
    CRASH("crash"),
    /** Each request that comes during the outage takes three seconds. */
    SLOW("slow spell");

    final String label;

    Fault(String label) {
      this.label = label;
    }
  }

  /** The work is the name of a method of {@link OutageApplication}. */
  private record Row(String work, Fault fault, int seconds) {
    int endMillis() {
      return BEFORE_MILLIS + seconds * 1000;
    }

    int count() {
      return (endMillis() + AFTER_MILLIS) / PERIOD_MILLIS;
    }
  }

  /** How many milliseconds after it was due each call or message of a row was served. */
  private record Result(Row row, List<Long> delays) {
    Result(Row row, Running run) {
      this(row, Arrays.stream((long[]) run.await().value()).boxed().toList());
    }

    long lost() {
      return delays.stream().filter(delay -> delay == LOST).count();
    }

    boolean lostBeforeOutage() {
      return delays.subList(0, (BEFORE_MILLIS - 2_000) / PERIOD_MILLIS).contains(LOST);
    }

    String recovery() {
      int end = row.endMillis() / PERIOD_MILLIS;
      int recovered = delays.size();
      while (recovered > end && delays.get(recovered - 1) != LOST) {
        recovered--;
      }
      while (recovered < delays.size() && delays.get(recovered) > 1000) {
        recovered++;
      }
      return recovered == delays.size()
          ? "never"
          : Bench.format("%.1f s", (recovered - end) * PERIOD_MILLIS / 1000.0);
    }

    @Override
    public String toString() {
      return Bench.format("%,d lost, %s", lost(), recovery());
    }
  }

  @AutoClose("shutdownNow")
  private final ScheduledExecutorService faults = Executors.newSingleThreadScheduledExecutor();

  private final List<Server> servers = new ArrayList<>();

  @Test
  void throughAPauseACrashAndASlowSpell() throws IOException, URISyntaxException {
    try (App plain = start(App.plain());
        App byHand = start(App.plain());
        App agent = start(App.withRules(rules()))) {
      List<App> apps = List.of(plain, byHand, agent);
      String warmUp = server().url("/");
      apps.stream()
          .map(
              app ->
                  app.start(
                      OutageApplication.class,
                      "warmUp",
                      warmUp,
                      app.equals(byHand),
                      Bench.size(500, 1)))
          .toList()
          .forEach(running -> running.await().value());

      long start = System.currentTimeMillis() + Bench.size(8_000, 500);
      Map<Row, List<Running>> runs = new LinkedHashMap<>();
      for (Row row : rows()) {
        // The rows are staggered, so that their calls are not all due at the same moment.
        long rowStart = start + 5L * runs.size();
        runs.put(
            row, apps.stream().map(app -> play(row, app, app.equals(byHand), rowStart)).toList());
      }
      int longest = runs.keySet().stream().mapToInt(Row::count).max().orElseThrow();
      Workers.sleep((long) longest * PERIOD_MILLIS);
      Map<Row, List<Result>> results = new LinkedHashMap<>();
      runs.forEach(
          (row, running) ->
              results.put(row, running.stream().map(run -> new Result(row, run)).toList()));
      report(results);
      if (Bench.FULL) {
        assertThat(results.values().stream().flatMap(List::stream).filter(Result::lostBeforeOutage))
            .as("a loss before the outage means that the machine is too busy for this benchmark")
            .isEmpty();
      }
    } finally {
      servers.forEach(Server::close);
    }
  }

  private static List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    for (String work : List.of("calls", "messages")) {
      for (Fault fault : Fault.values()) {
        Bench.size(List.of(3, 15, 120), List.of(1))
            .forEach(seconds -> rows.add(new Row(work, fault, seconds)));
        if (Bench.FULL && work.equals("calls") && fault == Fault.CRASH) {
          rows.add(new Row(work, fault, OFF_BEAT_SECONDS));
        }
      }
    }
    return rows;
  }

  private static void report(Map<Row, List<Result>> results) {
    Bench table =
        new Bench(
            "Outages",
            "work",
            "outage",
            "no agent",
            "Resilience4j",
            "agent",
            "at most Resilience4j's loss plus " + ALLOWANCE);
    int judged = 0;
    int missed = 0;
    int farFewer = 0;
    for (Map.Entry<Row, List<Result>> entry : results.entrySet()) {
      Row row = entry.getKey();
      List<Result> three = entry.getValue();
      assertThat(three)
          .as("all serve something in %s", row)
          .allMatch(result -> result.lost() < row.count());
      long theirs = three.get(1).lost();
      long ours = three.get(2).lost();
      boolean met = ours <= theirs + ALLOWANCE;
      if (row.seconds != OFF_BEAT_SECONDS) {
        judged++;
        missed += met ? 0 : 1;
        farFewer += theirs > 0 && ours * 2 <= theirs ? 1 : 0;
      }
      table.row(
          row.work,
          row.fault.label + ", " + row.seconds + " s",
          three.get(0),
          three.get(1),
          three.get(2),
          met ? "met" : "MISSED by " + (ours - theirs - ALLOWANCE));
    }
    table.print();

    Bench verdict =
        new Bench("The rows of 3 s, 15 s and 2 minutes", "the agent loses", "rows", "target");
    verdict.row(
        "more than Resilience4j plus two seconds",
        missed + " of " + judged,
        "none: " + (missed == 0 ? "met" : "MISSED"));
    verdict.row(
        "at most half as many as Resilience4j",
        farFewer + " of " + judged,
        "most: " + (farFewer * 2 > judged ? "met" : "MISSED"));
    verdict.print();
  }

  private Running play(Row row, App app, boolean byHand, long start) {
    Server server = server();
    long ends = start + row.endMillis();
    Runnable strike =
        switch (row.fault) {
          case CRASH -> server::down;
          case PAUSE ->
              () -> server.on("/", request -> answerAfter(ends - System.currentTimeMillis()));
          case SLOW -> () -> server.on("/", request -> answerAfter(SLOW_MILLIS));
        };
    at(start + BEFORE_MILLIS, strike);
    at(ends, row.fault == Fault.CRASH ? server::up : () -> server.on("/", Reply.ok("ok")));
    return app.start(
        OutageApplication.class, row.work, server.url("/"), byHand, start, row.count());
  }

  /** It sleeps, where a reply's own delay would poll each of hundreds of connections. */
  private static Reply answerAfter(long millis) {
    Workers.sleep(Math.max(0, millis));
    return Reply.ok("ok");
  }

  // A fault that fails to strike shows in the column for no agent.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void at(long epochMillis, Runnable change) {
    faults.schedule(change, epochMillis - System.currentTimeMillis(), TimeUnit.MILLISECONDS);
  }

  private Server server() {
    Server server = Server.start();
    servers.add(server);
    return server;
  }

  private static String rules() throws IOException {
    String file = System.getProperty("bench.rules");
    return file != null
        ? Files.readString(Path.of(file))
        : Files.readString(Path.of("../README.md")).split("```(yaml)?", -1)[1];
  }

  private static App start(Launch launch) throws URISyntaxException {
    launch.libraries(
        "org.apache.activemq:activemq-broker:5.16.7",
        "org.springframework:spring-jms:5.3.31",
        "org.springframework:spring-context:5.3.31",
        "org.slf4j:slf4j-nop:1.7.36");
    for (Class<?> needed :
        List.of(
            OutageApplication.class,
            Decorators.class,
            Registry.class,
            Bulkhead.class,
            CircuitBreaker.class,
            Retry.class,
            TimeLimiter.class)) {
      launch.classPath(Path.of(needed.getProtectionDomain().getCodeSource().getLocation().toURI()));
    }
    return launch.start();
  }
}

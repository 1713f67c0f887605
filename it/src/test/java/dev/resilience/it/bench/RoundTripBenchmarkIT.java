package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Postgres;
import dev.resilience.it.harness.Redis;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import legacy.bench.Trips;
import org.junit.jupiter.api.Test;

/**
 * The throughput of loopback round trips, with a breaker, a bulkhead, a retry and a timeout, as a
 * share of that with no agent. The servers do next to nothing, so this is the agent's worst case.
 * One caller often waits for a processor to wake; four keep a small machine busy, so that all of
 * the agent's work shows.
 *
 * <p>A JVM with the agent and one without warm up, for 6 s each or 12 s for HTTP, so that the
 * compiler has finished with the agent's code too. They then take turns in slices of 20 ms, in the
 * order ABBA, so that whatever else the machine does hits both alike. Both have a fixed heap that
 * is touched beforehand, since a page's first touch can cost more than a round trip. The pair's
 * figure is the median ratio of neighbouring slices. Two JVMs differ by some percent even with no
 * agent, so the result is the mean of many fresh pairs, and its 95% confidence interval comes from
 * their spread. {@code -Dbench.pairs=40} narrows it. A median leaves out rare pauses, such as the
 * collector's, so the noisier ratio of all slices' throughput is given too.
 */
class RoundTripBenchmarkIT {
  private static final int PAIRS = Integer.getInteger("bench.pairs", Bench.size(12, 1));
  private static final int TURNS = Bench.size(30, 2);
  private static final int SLICE_MILLIS = 20;
  private static final int MOST_CALLERS = 4;
  private static final double TARGET = 0.97;
  private static final String RULES =
      Everyday.RULES + "  - {name: cache, redis: '*', policy: remote}\n";

  private record Slice(double micros, double bytes) {}

  private record Turn(Slice plain, Slice agent) {
    double ratio() {
      return plain.micros / agent.micros;
    }
  }

  /** The turns of each pair of JVMs, with so many threads calling. */
  private record Load(int callers, List<List<Turn>> pairs) {
    Load(int callers) {
      this(callers, new ArrayList<>());
    }
  }

  private long trips;

  @Test
  void http() throws IOException {
    try (BareServer server = new BareServer()) {
      compare(
          "the JDK's HttpClient",
          server.url(),
          12_000,
          "woven jdk.internal.net.http.HttpClientImpl");
      // With or without the agent, threads that share this client make it send a rare GET twice.
      assertThat(server.requests()).isBetween(trips, trips + trips / 1000 + 2);
    }
  }

  @Test
  void postgreSql() {
    try (Postgres server = Postgres.start()) {
      compare(
          "a prepared query to PostgreSQL",
          server.url("postgres"),
          6000,
          "woven org.postgresql.jdbc.PgPreparedStatement");
    }
  }

  @Test
  void redis() throws IOException {
    try (Redis server = new Redis()) {
      compare("a GET through Jedis", server.url(), 6000, "woven redis.clients.jedis.Connection");
    }
  }

  private void compare(String title, String url, int warmUpMillis, String evidence) {
    List<Load> loads = List.of(new Load(1), new Load(MOST_CALLERS));
    for (int pair = 0; pair < PAIRS; pair++) {
      try (App plain = connected(App.plain(), url);
          App agent = connected(App.withRules(RULES), url)) {
        // In slices too, so that each JVM's compiler can work while the other runs.
        for (int round = 0; round < Bench.size(warmUpMillis / 200, 0); round++) {
          loads.forEach(load -> takeTurns(plain, agent, load, 1, 100));
        }
        loads.forEach(load -> load.pairs.add(takeTurns(plain, agent, load, TURNS, SLICE_MILLIS)));
        agent.awaitLog(evidence);
      }
    }
    Bench table =
        new Bench(
            "Round trips: " + title, "callers", "no agent", "agent", "throughput", "by totals");
    loads.forEach(load -> table.row(figures(load)));
    table.print();
  }

  private static App connected(Launch launch, String url) {
    App app =
        launch
            .untuned()
            .flags("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch")
            .jars("jdbc-drivers")
            .libraries("redis.clients:jedis:8.0.2", "org.slf4j:slf4j-nop:1.7.36")
            .start();
    app.call(Trips.class, "connect", url, MOST_CALLERS).value();
    return app;
  }

  private static Object[] figures(Load load) {
    Series ratio = new Series(load.pairs, turns -> new Series(turns, Turn::ratio).median());
    Series total =
        new Series(
            load.pairs,
            turns ->
                new Series(turns, turn -> 1 / turn.agent.micros).mean()
                    / new Series(turns, turn -> 1 / turn.plain.micros).mean());
    List<Turn> all = load.pairs.stream().flatMap(List::stream).toList();
    return new Object[] {
      load.callers,
      cost(all.stream().map(Turn::plain).toList()),
      cost(all.stream().map(Turn::agent).toList()),
      Bench.format(
          "%.3f ± %.3f (target %.3f: %s)", ratio.mean(), ratio.error(), TARGET, verdict(ratio)),
      Bench.format("%.3f ± %.3f", total.mean(), total.error())
    };
  }

  private List<Turn> takeTurns(App plain, App agent, Load load, int count, int millis) {
    List<Turn> turns = new ArrayList<>();
    for (int turn = 0; turn < count; turn++) {
      boolean plainFirst = turn % 2 == 0;
      Slice first = slice(plainFirst ? plain : agent, load, millis);
      Slice second = slice(plainFirst ? agent : plain, load, millis);
      turns.add(plainFirst ? new Turn(first, second) : new Turn(second, first));
    }
    return turns;
  }

  private Slice slice(App app, Load load, int millis) {
    double[] made = (double[]) app.call(Trips.class, "slice", millis, load.callers).value();
    trips += (long) made[0] + load.callers;
    return new Slice(1e6 / made[1], made[2] / made[0]);
  }

  private static String cost(List<Slice> slices) {
    return Bench.format(
        "%.1f µs, %,.0f B",
        new Series(slices, Slice::micros).median(), new Series(slices, Slice::bytes).median());
  }

  private static String verdict(Series ratio) {
    if (Math.abs(ratio.mean() - TARGET) <= ratio.error()) {
      return "not resolved";
    }
    return ratio.mean() > TARGET ? "met" : "MISSED";
  }
}

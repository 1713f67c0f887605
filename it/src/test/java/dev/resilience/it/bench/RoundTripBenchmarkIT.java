package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Postgres;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import legacy.bench.Trips;
import org.junit.jupiter.api.Test;

/**
 * The throughput of one thread's loopback round trips, with a breaker, a bulkhead, a retry and a
 * timeout, as a share of that with no agent. The servers do next to nothing, so this is the agent's
 * worst case.
 *
 * <p>A JVM with the agent and one without, both with default flags, warm up and then take turns in
 * slices of 10 ms, in the order ABBA, so that whatever else the machine does hits both alike. The
 * pair's figure is the median ratio of neighbouring slices. Two JVMs never compile quite the same
 * code, so the result is the mean of several fresh pairs, and its 95% confidence interval comes
 * from their spread. {@code -Dbench.pairs=20} narrows it. A median leaves out rare pauses, such as
 * the collector's, so the noisier ratio of all slices' throughput is given too.
 */
class RoundTripBenchmarkIT {
  private static final int PAIRS = Integer.getInteger("bench.pairs", Bench.size(4, 1));
  private static final int TURNS = Bench.size(150, 2);
  private static final int SLICE_MILLIS = 10;
  private static final double TARGET = 0.98;

  private record Slice(double micros, double bytes) {}

  private record Turn(Slice plain, Slice agent) {
    double ratio() {
      return plain.micros / agent.micros;
    }
  }

  private long trips;

  @Test
  void http() throws IOException {
    try (BareServer server = new BareServer()) {
      compare(
          "the JDK's HttpClient", server.url(), 5000, "woven jdk.internal.net.http.HttpClientImpl");
      assertThat(server.requests()).isEqualTo(trips);
    }
  }

  @Test
  void postgreSql() {
    try (Postgres server = Postgres.start()) {
      compare(
          "a prepared query to PostgreSQL",
          server.url("postgres"),
          2000,
          "woven org.postgresql.jdbc.PgPreparedStatement");
    }
  }

  private void compare(String title, String url, int warmUpMillis, String evidence) {
    List<Turn> all = new ArrayList<>();
    List<Double> ratios = new ArrayList<>();
    List<Double> totals = new ArrayList<>();
    for (int pair = 0; pair < PAIRS; pair++) {
      try (App plain = App.plain().untuned().libs("jdbc-drivers").start();
          App agent = App.withRules(Everyday.RULES).untuned().libs("jdbc-drivers").start()) {
        plain.call(Trips.class, "connect", url).value();
        agent.call(Trips.class, "connect", url).value();
        // In slices too, so that each JVM's compiler can work while the other runs.
        takeTurns(plain, agent, Bench.size(warmUpMillis / 100, 0), 100);
        List<Turn> turns = takeTurns(plain, agent, TURNS, SLICE_MILLIS);
        ratios.add(new Series(turns, Turn::ratio).median());
        totals.add(
            new Series(turns, turn -> 1 / turn.agent.micros).mean()
                / new Series(turns, turn -> 1 / turn.plain.micros).mean());
        all.addAll(turns);
        agent.awaitLog(evidence);
      }
    }
    Series ratio = new Series(ratios, Double::doubleValue);
    Series total = new Series(totals, Double::doubleValue);
    Bench table =
        new Bench(
            "Round trips: " + title, "no agent", "agent", "throughput", "each pair", "by totals");
    table.row(
        cost(all.stream().map(Turn::plain).toList()),
        cost(all.stream().map(Turn::agent).toList()),
        Bench.format(
            "%.3f ± %.3f (target %.3f: %s)", ratio.mean(), ratio.error(), TARGET, verdict(ratio)),
        String.join(", ", ratios.stream().map(each -> Bench.format("%.3f", each)).toList()),
        Bench.format("%.3f ± %.3f", total.mean(), total.error()));
    table.print();
  }

  private List<Turn> takeTurns(App plain, App agent, int count, int millis) {
    List<Turn> turns = new ArrayList<>();
    for (int turn = 0; turn < count; turn++) {
      boolean plainFirst = turn % 2 == 0;
      Slice first = slice(plainFirst ? plain : agent, millis);
      Slice second = slice(plainFirst ? agent : plain, millis);
      turns.add(plainFirst ? new Turn(first, second) : new Turn(second, first));
    }
    return turns;
  }

  private Slice slice(App app, int millis) {
    long[] made = (long[]) app.call(Trips.class, "slice", millis).value();
    trips += made[0] + 1;
    return new Slice(made[1] / 1e3 / made[0], (double) made[2] / made[0]);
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

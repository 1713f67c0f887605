package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Redis;
import dev.resilience.it.harness.Running;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import legacy.fleet.Partner;
import org.junit.jupiter.api.Test;

/**
 * Four JVMs call at uneven steady rates under a limit of 400 a second. Calls are counted from the
 * third second, once the shares have settled, to the last but one.
 */
class FleetBenchmarkIT {
  private static final int LIMIT = 400;
  private static final int SECONDS = Bench.size(10, 1);
  private static final int JVMS = Bench.size(4, 2);

  private final List<App> apps = new ArrayList<>();

  @Test
  void fourJvmsUnderOneLimit() throws IOException {
    Bench table =
        new Bench(
            "Fleet",
            "limit of 400 a second",
            "offered",
            "passed a second",
            "of the limit",
            "rejected");
    try (Redis redis = new Redis()) {
      String rules =
          "rules: [{name: partner, method: legacy.fleet.Partner.call, rateLimiter: {limitForPeriod: "
              + LIMIT
              + ", fleet: %s}}]\n";
      for (int i = 0; i < JVMS; i++) {
        apps.add(App.withRules(rules.formatted(false)).start());
      }
      if (Bench.FULL) {
        measure(table, "in each JVM", () -> {}, 800, 300, 80, 20);
      }
      apps.forEach(
          app ->
              app.rewriteRules("fleet: {redis: '" + redis.url() + "'}\n" + rules.formatted(true)));
      apps.forEach(app -> app.awaitLog("sharing rate limits"));
      measure(table, "for the fleet (target: within 5%)", () -> {}, 800, 300, 80, 20);
      if (Bench.FULL) {
        measure(table, "for the fleet, under the limit", () -> {}, 200, 100, 40, 10);
        measure(
            table,
            "the same, with Redis killed (target: none rejected)",
            redis::close,
            200,
            100,
            40,
            10);
      }
    } finally {
      apps.forEach(App::close);
    }
    table.print();
  }

  private void measure(Bench table, String what, Runnable meanwhile, int... rates) {
    long from = System.currentTimeMillis() + Bench.size(3000, 0);
    long to = from + Bench.size(SECONDS - 4, 600) * 1000L;
    List<Running> loads =
        IntStream.range(0, JVMS)
            .mapToObj(i -> apps.get(i).start(Partner.class, "steadily", rates[i], SECONDS))
            .toList();
    meanwhile.run();
    List<Long> calls =
        loads.stream()
            .flatMap(load -> load.await().texts().stream())
            .map(Long::valueOf)
            .filter(at -> Math.abs(at) >= from && Math.abs(at) < to)
            .toList();
    long passed = calls.stream().filter(at -> at > 0).count();
    assertThat(passed).isPositive();
    double perSecond = passed * 1000.0 / (to - from);
    table.row(
        what,
        IntStream.of(rates).sum(),
        Math.round(perSecond),
        Bench.format("%.1f%%", 100 * perSecond / LIMIT),
        calls.size() - passed);
  }
}

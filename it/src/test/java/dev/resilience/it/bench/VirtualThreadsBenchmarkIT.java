package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import java.util.ArrayList;
import java.util.List;
import legacy.bench.InFlight;
import org.junit.jupiter.api.Test;

/**
 * What it costs to have 100,000 virtual threads inside one method that has a timeout, on JDK 25
 * with default flags. Time is that to start them all and, later, to let them all return. Memory is
 * the heap after a full collection while they wait. The watchdog's CPU time is read over a second
 * of that wait. JVMs with and without the agent take turns, each warmed by one such flight, and the
 * figures are medians.
 */
class VirtualThreadsBenchmarkIT {
  private static final int CALLS = Bench.size(100_000, 500);
  private static final String RULES =
      "rules: [{name: held, method: legacy.bench.InFlight.await, timeout: 10m}]";

  private record Flight(double millis, double mebibytes, double watchdogShare) {}

  @Test
  void manyCallsInFlightUnderATimeout() {
    List<Flight> plain = new ArrayList<>();
    List<Flight> agent = new ArrayList<>();
    for (int round = 0; round < Bench.size(3, 1); round++) {
      plain.add(fly(App.plain()));
      agent.add(fly(App.withRules(RULES)));
    }
    // The watchdog starts with the first call that has a deadline.
    assertThat(agent).allSatisfy(flight -> assertThat(flight.watchdogShare).isNotNaN());

    Bench table =
        new Bench(
            Bench.format("%,d virtual threads under a timeout", CALLS),
            "",
            "no agent",
            "agent",
            "added for each call");
    Series timeWithout = new Series(plain, Flight::millis);
    Series time = new Series(agent, Flight::millis);
    table.row(
        "time in and out",
        timeWithout.in("ms"),
        time.in("ms"),
        Bench.format("%.1f µs", (time.median() - timeWithout.median()) * 1000 / CALLS));
    Series heapWithout = new Series(plain, Flight::mebibytes);
    Series heap = new Series(agent, Flight::mebibytes);
    table.row(
        "live heap",
        heapWithout.in("MiB"),
        heap.in("MiB"),
        Bench.format("%,.0f B", (heap.median() - heapWithout.median()) * (1 << 20) / CALLS));
    table.row(
        "the watchdog's CPU",
        "",
        Bench.format("%.1f%% of a core", 100 * new Series(agent, Flight::watchdogShare).median()),
        "");
    table.print();
  }

  private static Flight fly(Launch launch) {
    try (App app = launch.jdk(25).untuned().start()) {
      app.call(InFlight.class, "hold", CALLS, 0).value();
      double[] figures =
          (double[]) app.call(InFlight.class, "hold", CALLS, Bench.size(1000, 10)).value();
      return new Flight(figures[0] / 1e6, figures[1] / (1 << 20), figures[2]);
    }
  }
}

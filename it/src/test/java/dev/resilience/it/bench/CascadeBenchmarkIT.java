package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import demo.run.Launcher;
import demo.run.Sample;
import demo.run.Sample.Answer;
import demo.run.Sample.Page;
import demo.run.Sample.Phase;
import demo.run.Scenario;
import demo.run.Scenario.Result;
import demo.run.Scenario.Timing;
import demo.run.Tally;
import demo.services.HandWired;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jdks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The demo's cascade, once each with no protection, with Resilience4j wired by hand, and with the
 * agent, in JVMs with default flags. A calls B calls C calls D. A gets 40 requests a second on a
 * fixed schedule, and half of them never need D. D is healthy for 2 s, slow for 8, dead for 3 and
 * until it has started again, and then well for 6. At full size this draws docs/cascade.svg.
 *
 * <p>A request is served if it gets a 200 within 2 s of when it was due, and latency counts from
 * then too. Time to recover runs from when D listens again until every later order is served in
 * full. It depends on where the breaker is in its 2 s wait at that moment, so up to 2 s of a
 * difference in it is chance.
 */
class CascadeBenchmarkIT {
  private static final Timing TIMING = Bench.size(Timing.DEMO, new Timing(0, 1, 0, 0));

  private final Queue<String> log = new ConcurrentLinkedQueue<>();
  private final Map<String, Result> runs = new LinkedHashMap<>();
  private final Bench table =
      new Bench(
          "The cascade",
          "",
          "no protection",
          "Resilience4j by hand",
          "agent",
          "the agent against its target");

  @Test
  void whenDTurnsSlowDiesAndComesBack() throws IOException, InterruptedException {
    String javaagent = "-javaagent:" + Build.agentJar() + "=../demo-services/rules.yml,strict";
    Result plain = play("no protection", service -> java(service.getName()));
    Result wired =
        play(
            "Resilience4j by hand",
            service -> java(HandWired.class.getName(), service.getSimpleName()));
    Result agent = play("agent", service -> java(javaagent, service.getName()));

    assertThat(log)
        .anyMatch(line -> line.contains("woven demo.services.Inventory"))
        .noneMatch(line -> line.contains("agent fault"));
    assertThat(plain.requests().count(Answer.FALLBACK)).isZero();
    if (Bench.FULL) {
      assertThat(plain.requests().failed()).as("the cascade").isPositive();
      assertThat(wired.requests().count(Answer.FALLBACK)).isPositive();
      assertThat(agent.requests().count(Answer.FALLBACK)).isPositive();
    }

    ToDoubleFunction<Result> all = run -> served(run.requests());
    ToDoubleFunction<Result> catalog =
        run -> served(run.requests().where(sample -> sample.page() == Page.CATALOG));
    row(
        "requests served",
        "%.1f%%",
        all,
        atLeast(all.applyAsDouble(agent), all.applyAsDouble(wired)));
    row(
        "served, of those that never needed D",
        "%.1f%%",
        catalog,
        atLeast(catalog.applyAsDouble(agent), Math.max(99.9, catalog.applyAsDouble(wired))));
    noMoreThanByHand(
        "p99", "%,.0f ms", run -> (double) run.requests().p99().toMillis(), wired, agent);
    noMoreThanByHand(
        "requests that reached D while it was slow",
        "%.0f",
        run -> run.requestsAtD().get(Phase.SLOW),
        wired,
        agent);
    noMoreThanByHand(
        "time to recover", "%.2f s", CascadeBenchmarkIT::secondsToRecover, wired, agent);
    table.print();

    Path plot =
        Bench.FULL ? Path.of("../docs/cascade.svg") : Build.newFolder().resolve("cascade.svg");
    Files.writeString(plot, CascadePlot.of(runs));
  }

  private Result play(String name, Launcher launcher) throws IOException, InterruptedException {
    Scenario.Progress progress =
        new Scenario.Progress() {
          @Override
          public void logged(String service, String line) {
            log.add(line);
          }

          @Override
          public void second(Phase phase, Tally ended) {}
        };
    Result run = Scenario.run(launcher, TIMING, progress);
    assertThat(run.requests().sent()).isPositive();
    runs.put(name, run);
    return run;
  }

  private static List<String> java(String... arguments) {
    Stream<String> java =
        Stream.of(
            Jdks.running().resolve("bin/java").toString(),
            "-cp",
            System.getProperty("java.class.path"));
    return Stream.concat(java, Stream.of(arguments)).toList();
  }

  private void noMoreThanByHand(
      String name, String format, ToDoubleFunction<Result> figure, Result wired, Result agent) {
    row(
        name,
        format,
        figure,
        Bench.against(figure.applyAsDouble(agent) / figure.applyAsDouble(wired), 1));
  }

  private void row(String name, String format, ToDoubleFunction<Result> figure, String verdict) {
    Stream<String> figures =
        runs.values().stream().map(run -> Bench.format(format, figure.applyAsDouble(run)));
    table.row(
        Stream.of(Stream.of(name), figures, Stream.of(verdict))
            .flatMap(Function.identity())
            .toArray());
  }

  private static String atLeast(double percent, double target) {
    return Bench.format("target %.1f%%: %s", target, percent >= target ? "met" : "MISSED");
  }

  static double served(Tally requests) {
    return 100.0 * (requests.sent() - requests.failed()) / requests.sent();
  }

  private static double secondsToRecover(Result run) {
    List<Sample> since =
        run.requests().where(sample -> sample.phase() == Phase.WELL_AGAIN).samples();
    int recovered = since.size();
    while (recovered > 0 && since.get(recovered - 1).answer() == Answer.FULL) {
      recovered--;
    }
    // The last two requests are one of each kind.
    boolean never = recovered > since.size() - 2;
    return never ? Double.POSITIVE_INFINITY : (double) recovered / Scenario.REQUESTS_PER_SECOND;
  }
}

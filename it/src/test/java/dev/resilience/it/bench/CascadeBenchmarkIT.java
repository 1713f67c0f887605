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
import java.util.ArrayList;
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
 * The demo's cascade with no protection, with Resilience4j wired by hand, and with the agent, in
 * JVMs with default flags. A calls B calls C calls D. A gets 40 requests a second on a fixed
 * schedule, and half of them never need D. D is healthy for 2 s, slow for 8 to 10, dead for about 3
 * and until it has started again, and then well for 5. At full size this draws the first outage in
 * docs/cascade.svg. Resilience4j has no auto wait, so both contestants wait a fixed 2 s.
 *
 * <p>A request is served if it gets a 200 within 2 s of when it was due, and latency counts from
 * then too. Time to recover runs from when D listens again until every later order is served in
 * full.
 *
 * <p>An open breaker goes round a cycle of a wait and some probes. Where in it D dies decides how
 * many probes reach D, and where in it D returns decides the time to recover. So the two protected
 * contestants take turns through several outages, whose ends are spread evenly over those cycles,
 * and each figure is their mean. {@code -Dbench.outages=16} makes the steps finer.
 */
class CascadeBenchmarkIT {
  private static final int OUTAGES = Integer.getInteger("bench.outages", Bench.size(8, 1));

  /** The wait of 2 s, and the time that three probes take to come and to time out. */
  private static final int CYCLE_WHILE_SLOW_MILLIS = 2600;

  /** The same for probes that are refused. */
  private static final int CYCLE_WHILE_DEAD_MILLIS = 2100;

  private record Contestant(String name, Launcher launcher, List<Result> runs) {
    Contestant(String name, Launcher launcher) {
      this(name, launcher, new ArrayList<>());
    }

    Series of(ToDoubleFunction<Result> figure) {
      return new Series(runs, figure);
    }
  }

  private final Queue<String> log = new ConcurrentLinkedQueue<>();
  private final Path rules = Build.newFolder().resolve("rules.yml");
  private final String javaagent = "-javaagent:" + Build.agentJar() + "=" + rules + ",strict";
  private final Contestant plain =
      new Contestant("no protection", service -> java(service.getName()));
  private final Contestant wired =
      new Contestant(
          "Resilience4j by hand",
          service -> java(HandWired.class.getName(), service.getSimpleName()));
  private final Contestant agent =
      new Contestant("agent", service -> java(javaagent, service.getName()));
  private final List<Contestant> all = List.of(plain, wired, agent);
  private final Bench table =
      new Bench(
          "The cascade", "", plain.name, wired.name, agent.name, "the agent against its target");

  @Test
  void whenDTurnsSlowDiesAndComesBack() throws IOException, InterruptedException {
    String demoRules = Files.readString(Path.of("../demo-services/rules.yml"));
    assertThat(demoRules).contains("InOpenState: auto");
    Files.writeString(rules, demoRules.replace("InOpenState: auto", "InOpenState: 2s"));
    play(plain, 0);
    for (int outage = 0; outage < OUTAGES; outage++) {
      play(outage % 2 == 0 ? wired : agent, outage);
      play(outage % 2 == 0 ? agent : wired, outage);
    }

    assertThat(log)
        .anyMatch(line -> line.contains("woven demo.services.Inventory"))
        .noneMatch(line -> line.contains("agent fault"));
    assertThat(plain.runs).allMatch(run -> run.requests().count(Answer.FALLBACK) == 0);
    if (Bench.FULL) {
      assertThat(plain.runs).as("the cascade").allMatch(run -> run.requests().failed() > 0);
      assertThat(all).allMatch(each -> each.of(Result::slowQueriesAtD).mean() > 0);
      assertThat(wired.runs).allMatch(run -> run.requests().count(Answer.FALLBACK) > 0);
      assertThat(agent.runs).allMatch(run -> run.requests().count(Answer.FALLBACK) > 0);
    }

    noLessThanByHand("requests served", 0, run -> served(run.requests()));
    noLessThanByHand(
        "served, of those that never needed D",
        99.9,
        run -> served(run.requests().where(sample -> sample.page() == Page.CATALOG)));
    noMoreThanByHand("p99", "ms", 0, run -> (double) run.requests().p99().toMillis());
    noMoreThanByHand("load on D", "slow queries", 0, Result::slowQueriesAtD);
    noMoreThanByHand(
        "reached D while it was slow", "requests", 0, run -> run.requestsAtD().get(Phase.SLOW));
    noMoreThanByHand(
        "time to recover",
        "ms",
        (double) CYCLE_WHILE_DEAD_MILLIS / OUTAGES,
        CascadeBenchmarkIT::millisToRecover);
    table.print();

    Map<String, Result> first = new LinkedHashMap<>();
    all.forEach(each -> first.put(each.name, each.runs.get(0)));
    Path plot =
        Bench.FULL ? Path.of("../docs/cascade.svg") : Build.newFolder().resolve("cascade.svg");
    Files.writeString(plot, CascadePlot.of(first));
  }

  private static Timing timing(int outage) {
    int diesAt = 8000 + outage * CYCLE_WHILE_SLOW_MILLIS / OUTAGES;
    int restartsAt = 11_500 + outage * CYCLE_WHILE_DEAD_MILLIS / OUTAGES;
    return Bench.size(
        new Timing(2000, diesAt, restartsAt - diesAt, 5000), new Timing(0, 1000, 0, 0));
  }

  private void play(Contestant contestant, int outage) throws IOException, InterruptedException {
    Scenario.Progress progress =
        new Scenario.Progress() {
          @Override
          public void logged(String service, String line) {
            log.add(line);
          }

          @Override
          public void second(Phase phase, Tally ended) {}
        };
    Result run = Scenario.run(contestant.launcher, timing(outage), progress);
    assertThat(run.requests().sent()).isPositive();
    contestant.runs.add(run);
  }

  private static List<String> java(String... arguments) {
    Stream<String> java =
        Stream.of(
            Jdks.running().resolve("bin/java").toString(),
            "-cp",
            System.getProperty("java.class.path"));
    return Stream.concat(java, Stream.of(arguments)).toList();
  }

  private void noLessThanByHand(String name, double floor, ToDoubleFunction<Result> percent) {
    double target = Math.max(floor, wired.of(percent).mean());
    row(
        name,
        each -> Bench.format("%.1f%%", each.of(percent).mean()),
        Bench.format(
            "target %.1f%%: %s", target, agent.of(percent).mean() >= target ? "met" : "MISSED"));
  }

  /** A difference within the step is one that the choice of outages alone can make. */
  private void noMoreThanByHand(
      String name, String unit, double step, ToDoubleFunction<Result> figure) {
    double ours = agent.of(figure).mean();
    double theirs = wired.of(figure).mean();
    row(
        name,
        each -> each.of(figure).meanIn(unit),
        Math.abs(ours - theirs) < step
            ? Bench.format("level, to within %.0f %s", step, unit)
            : Bench.against(ours / theirs, 1));
  }

  private void row(String name, Function<Contestant, String> cell, String verdict) {
    table.row(name, cell.apply(plain), cell.apply(wired), cell.apply(agent), verdict);
  }

  static double served(Tally requests) {
    return 100.0 * (requests.sent() - requests.failed()) / requests.sent();
  }

  private static double millisToRecover(Result run) {
    List<Sample> since =
        run.requests().where(sample -> sample.phase() == Phase.WELL_AGAIN).samples();
    int recovered = since.size();
    while (recovered > 0 && since.get(recovered - 1).answer() == Answer.FULL) {
      recovered--;
    }
    // The last two requests are one of each kind.
    boolean never = recovered > since.size() - 2;
    return never ? Double.POSITIVE_INFINITY : 1000.0 * recovered / Scenario.REQUESTS_PER_SECOND;
  }
}

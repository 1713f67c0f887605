package dev.resilience.it.hunt.run;

import dev.resilience.it.hunt.generate.Rule;
import dev.resilience.it.hunt.judge.History;
import dev.resilience.it.hunt.judge.Period;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import legacy.hunt.run.Threads;

/** Runs that go through each phase side by side. */
final class Batch {
  static final int LOOKS_A_SECOND = 4;

  private static final int AT_ONCE = 64;

  private interface Phase {
    void apply(Run run) throws Exception;
  }

  private final List<Run> runs;

  Batch(List<Run> runs) {
    this.runs = runs;
  }

  List<String> rules(Function<Rule, Optional<Rule>> version) {
    return runs.stream().flatMap(run -> run.rules(version)).toList();
  }

  /** The runs start evenly over this time. */
  void work(Duration spread) throws Exception {
    together(spread, Run::work);
  }

  void recover() throws Exception {
    together(Duration.ZERO, Run::recover);
  }

  /** A run is judged again for as long as its verdict may change, with a limit. */
  List<Verdict> judgeAndClose(
      Callable<List<String>> guardsInUse, List<Period> disturbed, List<Verdict> withoutAgent)
      throws Exception {
    Map<Run, Verdict> verdicts = new LinkedHashMap<>();
    List<Run> open = runs;
    int mostLooks = ApplicationJvm.PATIENCE_SECONDS * LOOKS_A_SECOND;
    for (int looks = 0; looks < mostLooks && !open.isEmpty(); looks++) {
      Thread.sleep(looks == 0 ? 0 : 1000 / LOOKS_A_SECOND);
      List<String> inUse = guardsInUse.call();
      for (Run run : open) {
        Optional<History> twin =
            withoutAgent.stream()
                .map(Verdict::history)
                .filter(plain -> plain.scenario().equals(run.scenario))
                .findFirst();
        verdicts.put(run, Verdict.on(run.history(inUse, disturbed, twin)));
      }
      open = open.stream().filter(run -> verdicts.get(run).mayChange()).toList();
    }
    together(Duration.ZERO, Run::close);
    return List.copyOf(verdicts.values());
  }

  private void together(Duration spread, Phase phase) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    try {
      List<Future<Run>> started = new ArrayList<>();
      for (Run run : runs) {
        started.add(
            threads.submit(
                () -> {
                  phase.apply(run);
                  return run;
                }));
        Thread.sleep(spread.toMillis() / runs.size());
      }
      for (Future<Run> each : started) {
        Threads.await(each);
      }
    } finally {
      threads.shutdownNow();
    }
  }
}

package dev.resilience.it.hunt;

import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.judge.Breach;
import dev.resilience.it.hunt.judge.Invariant;
import dev.resilience.it.hunt.run.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import legacy.hunt.run.Threads;

/** Runs scenarios in batches, and keeps the counts and the failing runs. */
final class Hunt {
  /** Runs one batch, with the agent or without. */
  interface Runner {
    List<Verdict> run(List<Scenario> batch) throws Exception;
  }

  private static final int SEEDS_SHOWN = 8;

  final Tally tally = new Tally();

  private final String title;
  private final Path evidenceFile;
  private final long began = System.nanoTime();

  /** While batches run, these two and the tally are guarded by this. */
  private final Map<Invariant, List<Verdict>> failures =
      new TreeMap<>(Comparator.comparing(Invariant::toString));

  private int scenarios;

  Hunt(String title, Path folder) {
    this.title = title;
    evidenceFile = folder.resolve("breaches-" + title.replace(' ', '-') + ".txt");
  }

  void run(List<Supplier<List<Scenario>>> batches, int atOnce, Runner runner) throws Exception {
    Queue<Supplier<List<Scenario>>> waiting = new ConcurrentLinkedQueue<>(batches);
    Callable<Boolean> runInTurn =
        () -> {
          for (var next = waiting.poll(); next != null; next = waiting.poll()) {
            add(runner.run(next.get()));
          }
          return true;
        };
    for (Future<Boolean> each :
        Stream.generate(() -> Threads.start(runInTurn)).limit(atOnce).toList()) {
      Threads.await(each);
    }
    breaches().forEach(System.out::println);
    System.out.println("every failing run is written out in " + evidenceFile);
  }

  private synchronized void add(List<Verdict> verdicts) throws IOException {
    List<String> evidence = new ArrayList<>();
    for (Verdict verdict : verdicts) {
      tally.add(verdict.history());
      for (Breach breach : verdict.breaches()) {
        failures.computeIfAbsent(breach.invariant(), unused -> new ArrayList<>()).add(verdict);
        evidence.add(new Finding(breach.invariant(), verdict).toString());
      }
    }
    Files.write(evidenceFile, evidence, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    scenarios += verdicts.size();
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
    System.out.printf(
        "%s: %d scenarios in %d s, %d a minute; %d invariants broken%n",
        title, scenarios, millis / 1000, scenarios * 60_000L / millis, failures.size());
  }

  /** One line for each invariant that was broken, with the number of scenarios and some seeds. */
  List<String> breaches() {
    return failures.entrySet().stream()
        .map(
            each ->
                "%s: broken in %d, such as seeds %s"
                    .formatted(each.getKey(), each.getValue().size(), someSeeds(each.getValue())))
        .toList();
  }

  /** The smallest failing run for each invariant that was broken. */
  List<Finding> findings() {
    Comparator<Verdict> bySize = Comparator.comparingLong(run -> Shrinker.size(run.scenario()));
    return failures.entrySet().stream()
        .map(each -> new Finding(each.getKey(), Collections.min(each.getValue(), bySize)))
        .toList();
  }

  private static List<Long> someSeeds(List<Verdict> runs) {
    return runs.stream().map(run -> run.scenario().seed()).distinct().limit(SEEDS_SHOWN).toList();
  }
}

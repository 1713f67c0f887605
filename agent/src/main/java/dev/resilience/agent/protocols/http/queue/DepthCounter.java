package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.Backlogs;
import dev.resilience.agent.runtime.Environment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Counts each rule's requests for the metrics, and deletes unused files. One thread uses it. */
final class DepthCounter {
  private static final long INTERVAL_NANOS = 1_000_000_000;

  /** A long queue is counted less often, so that counting takes a fiftieth of the time at most. */
  private static final int REST_FACTOR = 50;

  private static final long LONGEST_REST_NANOS = 10_000_000_000L;

  private final Environment environment;
  private long dueAt;

  DepthCounter(Environment environment) {
    this.environment = environment;
  }

  void countIfDue(
      Map<Path, List<QueueRule>> directories, BiConsumer<Store, IOException> logFailure) {
    long start = environment.now();
    if (start < dueAt) {
      return;
    }
    Map<String, Backlogs.Depth> depths = new TreeMap<>();
    directories.forEach(
        (directory, rules) -> {
          Store store = new Store(directory);
          try {
            Set<Long> historyInUse = new HashSet<>();
            count(store, rules, depths, historyInUse);
            store.sweepDrafts();
            History.sweep(store, historyInUse);
          } catch (IOException e) {
            logFailure.accept(store, e);
          }
        });
    environment.backlogs.publish(depths);
    long end = environment.now();
    dueAt =
        end + Math.max(INTERVAL_NANOS, Math.min(LONGEST_REST_NANOS, REST_FACTOR * (end - start)));
  }

  /** The requests of a rule that is gone count for the directory's first. */
  private static void count(
      Store store,
      List<QueueRule> rules,
      Map<String, Backlogs.Depth> depths,
      Set<Long> historyInUse)
      throws IOException {
    Map<String, String> names = new HashMap<>();
    for (QueueRule queue : rules) {
      names.put(Entry.tag(queue.rule.name), queue.rule.name);
      depths.putIfAbsent(queue.rule.name, new Backlogs.Depth(0, 0));
    }
    store.forEach(
        entry -> {
          if (!entry.state.isSetAside()) {
            historyInUse.add(History.fileNumber(entry));
          }
          depths.merge(
              names.getOrDefault(entry.ruleTag, rules.get(0).rule.name),
              entry.state.isSetAside() ? new Backlogs.Depth(0, 1) : new Backlogs.Depth(1, 0),
              (sum, one) ->
                  new Backlogs.Depth(sum.waiting + one.waiting, sum.setAside + one.setAside));
        });
  }
}

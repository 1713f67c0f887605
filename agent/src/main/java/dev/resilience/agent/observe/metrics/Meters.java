package dev.resilience.agent.observe.metrics;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.observe.view.Journal;
import dev.resilience.agent.observe.view.Leftovers;
import dev.resilience.agent.observe.view.Overview;
import dev.resilience.agent.runtime.Backlogs;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.rules.Rule;
import io.micrometer.common.util.internal.logging.InternalLoggerFactory;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** All meters, brought into line with the guards before each export. Its monitor guards them. */
public final class Meters {
  /** A guard's meters take 31 KB, and its part of a scrape another 13 KB. */
  private static final int MAX_GUARDS = HeapBudget.GUARDS.count(44_000, Integer.MAX_VALUE);

  private final Overview overview;
  private final Rulebook rulebook;
  private final Registry registry;
  private final MeterGroup agent;
  private final Map<Guard, GuardMeters> guards = new HashMap<>();
  private final long startEpochMillis;
  private MeterGroup rules;
  private @Nullable ActiveRules rulesShown;
  private String versionShown = "";

  public Meters(Overview overview, Journal journal) {
    InternalLoggerFactory.setDefaultFactory(new SilentLogging());
    this.overview = overview;
    rulebook = overview.rulebook;
    registry = new Registry();
    startEpochMillis = overview.startedEpochMillis();
    rules = new MeterGroup(registry, Tags.empty());
    agent = new MeterGroup(registry, Tags.empty());
    agent
        .counters("resilience.reloads", "Changes to the rules file", "result")
        .add("applied", journal::reloads)
        .add("rejected", journal::rejectedFiles);
    agent.gauge(
        "resilience.rules.rejected",
        "1 while the rules file is invalid and earlier rules are in force",
        () -> overview.rules().isFileRejected() ? 1 : 0);
    agent.counter(
        "resilience.agent.faults",
        "Faults in the agent itself",
        rulebook.environment.events::faults);
  }

  /** In the Prometheus text format, version 0.0.4. */
  public synchronized void scrape(OutputStream out) throws IOException {
    refresh();
    registry.scrape(out);
  }

  /** Gives each meter, with the time in epoch milliseconds from which it counts. */
  public synchronized void read(ObjLongConsumer<Meter> reader) {
    refresh();
    agent.all().forEach(meter -> reader.accept(meter, startEpochMillis));
    rules.all().forEach(meter -> reader.accept(meter, startEpochMillis));
    guards.forEach(
        (guard, meters) -> {
          long start = startEpochMillis + guard.transitions.createdAt / 1_000_000;
          meters.group.all().forEach(meter -> reader.accept(meter, start));
        });
  }

  @SuppressWarnings("ReferenceEquality")
  private void refresh() {
    // The old go first, since a new guard may have the name and target of one that was retired.
    Set<Guard> live = new HashSet<>(Leftovers.without(rulebook));
    for (Iterator<Map.Entry<Guard, GuardMeters>> all = guards.entrySet().iterator();
        all.hasNext(); ) {
      Map.Entry<Guard, GuardMeters> entry = all.next();
      if (!live.contains(entry.getKey()) || entry.getValue().plan != entry.getKey().plan()) {
        entry.getValue().group.remove();
        all.remove();
      }
    }
    for (Guard guard : live) {
      if (guards.size() < MAX_GUARDS || guards.containsKey(guard)) {
        guards.computeIfAbsent(guard, fresh -> new GuardMeters(registry, fresh)).refresh();
      } else {
        rulebook.environment.events.warnOfNoEffect(
            "only "
                + MAX_GUARDS
                + " guards have metrics, since the heap is too small for more; raise -Xmx, or use 'per: rule'");
      }
    }
    ActiveRules current = rulebook.current();
    String version = overview.rules().version;
    if (current != rulesShown || !version.equals(versionShown)) {
      rulesShown = current;
      versionShown = version;
      rules.remove();
      rules = new MeterGroup(registry, Tags.empty());
      rules
          .gauges("resilience.rules.version", "1 for the version of the rules in force", "version")
          .add(version, () -> 1);
      for (ActiveRule active : current.all) {
        describe(active.rule);
      }
    }
  }

  /** These do not wait for a guard, which comes only with a call. */
  private void describe(Rule rule) {
    MeterGroup group = rules.tagged("name", rule.name);
    int injecting = rule.injectsFaults() ? 1 : 0;
    group.gauge("resilience.injection.enabled", "1 while a rule injects faults", () -> injecting);
    if (rule.fallback.stream().anyMatch(fallback -> Count.of(fallback) == Count.FALLBACK_QUEUE)) {
      group.gauge(
          "resilience.queue.depth", "Requests that wait on disk", () -> depth(rule).waiting);
      group.gauge(
          "resilience.queue.set.aside",
          "Requests on disk that will not be sent",
          () -> depth(rule).setAside);
    }
  }

  private Backlogs.Depth depth(Rule rule) {
    return rulebook.environment.backlogs.byRule().getOrDefault(rule.name, new Backlogs.Depth(0, 0));
  }
}

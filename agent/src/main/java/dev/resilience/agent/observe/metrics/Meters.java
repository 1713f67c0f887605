package dev.resilience.agent.observe.metrics;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.observe.view.CurrentGuards;
import dev.resilience.agent.observe.view.Overview;
import dev.resilience.agent.runtime.Backlogs;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.rules.Rule;
import io.micrometer.common.util.internal.logging.InternalLoggerFactory;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Reads all meters for an export. Its monitor guards what is kept between exports. */
public final class Meters {
  /** While a scrape runs, a guard's meters and their text take up to this much. */
  private static final int MAX_GUARDS = HeapBudget.GUARDS.count(44_000, Integer.MAX_VALUE);

  private final Overview overview;

  private final Rulebook rulebook;
  private final Map<Guard, GuardMeters> guards = new HashMap<>();

  public Meters(Overview overview) {
    InternalLoggerFactory.setDefaultFactory(new SilentLogging());
    this.overview = overview;

    rulebook = overview.rulebook;
  }

  /** Writes all meters in the Prometheus text format, version 0.0.4. */
  public void scrape(OutputStream out) throws IOException {
    Scrape scrape = new Scrape();
    read(scrape);
    scrape.writeTo(out);
  }

  public synchronized void read(Exporter exporter) {
    long started = overview.startedEpochMillis;
    describeAgent(new MeterGroup(exporter, started, Tags.empty()));
    followGuards();
    guards.forEach(
        (guard, meters) -> {
          long start = started + guard.transitions.createdAt / 1_000_000;
          Tags tags = Tags.of("name", guard.name, "target", guard.target);
          meters.export(new MeterGroup(exporter, start, tags));
        });
  }

  private void followGuards() {
    Set<Guard> live = new HashSet<>(CurrentGuards.of(rulebook));
    guards.keySet().retainAll(live);
    for (Guard guard : live) {
      if (guards.size() < MAX_GUARDS) {
        guards.computeIfAbsent(guard, GuardMeters::new);
      }
    }
    if (live.size() > MAX_GUARDS) {
      rulebook.environment.events.warnOfNoEffect(
          "only "
              + MAX_GUARDS
              + " guards have metrics, since the heap is too small for more; raise -Xmx, or use 'per: rule'");
    }
  }

  private void describeAgent(MeterGroup agent) {
    agent
        .counters("resilience.reloads", "Changes to the rules file", "result")
        .add("applied", overview.recentEvents.reloads())
        .add("rejected", overview.recentEvents.rejectedFiles());
    agent.gauge(
        "resilience.rules.rejected",
        "1 while the rules file is invalid and earlier rules are in force",
        overview.rules.isFileRejected() ? 1 : 0);
    agent.counter(
        "resilience.agent.faults",
        "Faults in the agent itself",
        rulebook.environment.events.faults());
    agent
        .gauges("resilience.rules.version", "1 for the version of the rules in force", "version")
        .add(overview.rules.version(), 1);
    for (ActiveRule active : rulebook.current().all) {
      describe(active.rule, agent.tagged("name", active.rule.name));
    }
  }

  /** A rule's own meters exist from the start, while a guard comes only with a call. */
  private void describe(Rule rule, MeterGroup group) {
    int injecting = rule.injectsFaults() ? 1 : 0;
    group.gauge("resilience.injection.enabled", "1 while a rule injects faults", injecting);
    if (rule.fallback.stream().anyMatch(fallback -> Count.of(fallback) == Count.FALLBACK_QUEUE)) {
      Backlogs.Depth depth =
          rulebook.environment.backlogs.byRule().getOrDefault(rule.name, new Backlogs.Depth(0, 0));
      group.gauge("resilience.queue.depth", "Requests that wait on disk", depth.waiting);
      group.gauge(
          "resilience.queue.set.aside", "Requests on disk that will not be sent", depth.setAside);
    }
  }
}

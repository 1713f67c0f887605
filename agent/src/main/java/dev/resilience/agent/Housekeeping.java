package dev.resilience.agent;

import dev.resilience.agent.discovery.Discovery;
import dev.resilience.agent.guard.IsolationPool;
import dev.resilience.agent.guard.drive.LostCalls;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.health.HealthChecks;
import dev.resilience.agent.observe.log.Flapping;
import dev.resilience.agent.observe.log.Outages;
import dev.resilience.agent.observe.log.Reminders;
import dev.resilience.agent.observe.log.Summaries;
import dev.resilience.agent.runtime.Environment;

/** The work that time alone brings about. One thread runs it, up to ten times a second. */
final class Housekeeping implements Runnable {
  static final long SECOND = 1_000_000_000;

  final Reminders reminders;

  private final Rulebook rulebook;
  private final Summaries summaries;
  private final Flapping flapping;
  private final Outages outages;
  private final Discovery discovery;
  private final HealthChecks healthChecks;
  private long lastSecondAt;

  Housekeeping(Rulebook rulebook) {
    this.rulebook = rulebook;
    summaries = new Summaries(rulebook);
    reminders = new Reminders(rulebook);
    flapping = new Flapping(rulebook);
    outages = new Outages(rulebook);
    discovery = new Discovery(rulebook);
    healthChecks = new HealthChecks(rulebook);
  }

  @Override
  public void run() {
    Environment environment = rulebook.environment;
    environment.keepHouse();
    rulebook.tick();
    healthChecks.tick();
    if (environment.now() - lastSecondAt >= SECOND) {
      lastSecondAt = environment.now();
      LostCalls.ALL.sweep();
      summaries.report(false);
      reminders.tick();
      flapping.tick();
      outages.tick();
      discovery.tick();
      for (IsolationPool pool : rulebook.pools()) {
        pool.startMissingThread();
      }
    }
  }

  /** Logs what has not been reported yet, at a detach or the JVM's exit. */
  void close() {
    discovery.close();
    summaries.report(true);
    reminders.warnOfUnmatchedRules();
  }
}

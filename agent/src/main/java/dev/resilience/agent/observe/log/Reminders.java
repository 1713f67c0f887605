package dev.resilience.agent.observe.log;

import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;

/** Warns of what is easily forgotten: a drill that is still on, and a rule that found no class. */
public final class Reminders {
  private static final long INTERVAL_NANOS = 60_000_000_000L;

  private final Rulebook rulebook;
  private long remindedAt;

  public Reminders(Rulebook rulebook) {
    this.rulebook = rulebook;
  }

  /** Says now which drills are on, and gives new rules a minute to find their classes. */
  public synchronized void rulesChanged() {
    remindedAt = rulebook.environment.now();
    for (GuardedRule active : rulebook.rules()) {
      Rule rule = active.rule;
      if (rule.injectsFaults()) {
        warn("inject", rule, "fault injection is on; remove 'inject' to end the drill");
      } else if (rule.mode == Rule.Mode.FORCED_OPEN) {
        warn("forced-open", rule, "forced open: its calls are rejected until its mode changes");
      }
    }
  }

  private void warn(String type, Rule rule, String message) {
    rulebook.environment.events.emit(Event.of(Level.WARN, type, rule, message));
  }

  public synchronized void tick() {
    if (rulebook.environment.now() - remindedAt >= INTERVAL_NANOS) {
      rulesChanged();
      warnOfUnmatchedRules();
    }
  }

  public void warnOfUnmatchedRules() {
    for (ActiveRule active : rulebook.current().of(Kinds.METHOD)) {
      if (!active.isWoven() && active.rule.mode != Rule.Mode.OFF) {
        rulebook.environment.events.warnOfNoEffect(
            active.rule,
            "has had no effect so far: no class that has loaded has a method that matches "
                + active.rule.selector.patterns(Kinds.METHOD));
      }
    }
  }
}

package dev.resilience.agent.guard.route;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One rule's guards, by target. Lookups take no lock; changes take this object's monitor. */
final class Guards {
  static final int MAX_TARGETS = 1000;

  private final Map<String, Guard> byTarget = new ConcurrentHashMap<>();
  private final Rulebook rulebook;
  private final LastGood answers = new LastGood();
  private Rule rule;
  private boolean retired;

  /** What the guards take of the heap, as of the last tick or change. */
  private volatile long bytes;

  /** Whether a class has been woven for the rule. */
  volatile boolean woven;

  Guards(Rulebook rulebook, Rule rule) {
    this.rulebook = rulebook;
    this.rule = rule;
  }

  Guard get(String key) {
    Guard guard = byTarget.get(key);
    if (guard == null) {
      guard = create(key);
      if (byTarget.size() > 1) {
        rulebook.enforceBudget();
      }
    }
    return guard;
  }

  private synchronized Guard create(String key) {
    Guard guard = byTarget.get(key);
    if (guard == null) {
      if (byTarget.size() >= MAX_TARGETS) {
        evictLongestIdle();
      }
      String target = rule.per == Rule.Per.TARGET ? key : rule.selector.labelOfAll();
      guard = new Guard(rulebook.environment, rule, target, rulebook.shared, answers);
      if (retired) {
        guard.retire();
      }
      byTarget.put(key, guard);
      bytes = bytes + GuardBudget.sizeOf(guard);
    }
    return guard;
  }

  long bytes() {
    return bytes;
  }

  synchronized void evictForLackOfHeap() {
    rulebook.environment.events.emitOnce(
        Event.of(
            Level.WARN,
            "targets",
            rule,
            "the heap has no room for the state of so many targets, so those that have been idle"
                + " longest are forgotten; raise -Xmx, or say 'per: rule'"));
    evictLongestIdle();
  }

  private void evictLongestIdle() {
    long now = rulebook.environment.now();
    Guard oldest = null;
    long oldestAt = Environment.NEVER;
    for (Guard guard : byTarget.values()) {
      long activeAt = guard.activeAt(now);
      if (activeAt < oldestAt) {
        oldest = guard;
        oldestAt = activeAt;
      }
    }
    if (oldest != null) {
      byTarget.remove(oldest.target);
      oldest.retire();
      bytes = Math.max(0, bytes - GuardBudget.sizeOf(oldest));
    }
  }

  /** Takes new settings, unless they make the targets mean something else. */
  synchronized boolean tryConfigure(Rule next) {
    if (next.kind != rule.kind || next.per != rule.per) {
      return false;
    }
    rule = next;
    for (Guard guard : byTarget.values()) {
      guard.configure(next, rulebook.shared);
    }
    return true;
  }

  synchronized void retire() {
    retired = true;
    for (Guard guard : byTarget.values()) {
      guard.retire();
    }
  }

  synchronized void tick(long now, long nanosSinceLastTick) {
    long sum = 0;
    for (Guard guard : byTarget.values()) {
      guard.tick(now, nanosSinceLastTick);
      sum += GuardBudget.sizeOf(guard);
    }
    bytes = sum;
  }

  Collection<Guard> all() {
    return Collections.unmodifiableCollection(byTarget.values());
  }
}

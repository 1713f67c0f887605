package dev.resilience.agent.guard;

import dev.resilience.rules.Rule;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds the rules in force, and carries their guards' state from one file to the next. */
public final class Rulebook {
  private static final long SECOND = 1_000_000_000;

  public final Environment environment;
  private final Shared shared;
  private volatile ActiveRules current =
      new ActiveRules(Collections.emptyList(), Collections.emptyList());

  /** The ticking thread's alone. */
  private long lastSecondAt;

  private @Nullable ProcessCpu cpu;

  public Rulebook(Environment environment) {
    this.environment = environment;
    this.shared = new Shared(environment.clock);
  }

  public ActiveRules current() {
    return current;
  }

  /** A rule keeps its guards for as long as it keeps its name. */
  public synchronized void apply(List<Rule> rules, List<Path> fallbackJars) {
    Map<String, Guards> previous = new HashMap<>();
    for (ActiveRule active : current.all) {
      previous.put(active.rule.name, active.guards);
    }
    List<ActiveRule> next = new ArrayList<>();
    for (Rule rule : rules) {
      Guards guards = previous.get(rule.name);
      if (guards != null && guards.tryConfigure(rule)) {
        previous.remove(rule.name);
      } else {
        guards = new Guards(environment, shared, rule);
      }
      next.add(new ActiveRule(rule, next.size(), guards));
    }
    current = new ActiveRules(next, fallbackJars);
    for (Guards gone : previous.values()) {
      gone.retire();
    }
    shared.retain(rules);
  }

  public void setFleetSize(int jvms) {
    shared.fleetSize = jvms;
  }

  /** Every guard, in the order of the rules. */
  public List<Guard> guards() {
    List<Guard> guards = new ArrayList<>();
    for (ActiveRule active : current.all) {
      guards.addAll(active.guards());
    }
    return guards;
  }

  /** Does what time alone brings about. Call several times a second, from one thread. */
  public void tick() {
    double load = -1;
    for (Guard guard : guards()) {
      Plan plan = guard.plan();
      if (plan.breaker != null) {
        plan.breaker.tick();
      }
      if (plan.bulkhead != null) {
        plan.bulkhead.tick(guard);
      }
      if (plan.shedding != null && plan.rule.shed != null) {
        load = load < 0 ? readCpu(plan.rule) : load;
        plan.shedding.tick(
            load, plan.rule.shed.cpu, guard.counters.calls(), guard.traffic.inFlight());
      }
    }
    long now = environment.now();
    if (now - lastSecondAt >= SECOND) {
      for (ActiveRule active : current.all) {
        active.guards.tick(now, now - lastSecondAt);
      }
      environment.lostCalls.sweep();
      lastSecondAt = now;
    }
  }

  private double readCpu(Rule asking) {
    try {
      if (cpu != null) {
        return cpu.read();
      }
      cpu = new ProcessCpu();
    } catch (LinkageError | ClassCastException absent) {
      environment.events.warnOfNoEffect(
          asking, "shed has no effect: this JVM lacks the module jdk.management");
    }
    return 0;
  }
}

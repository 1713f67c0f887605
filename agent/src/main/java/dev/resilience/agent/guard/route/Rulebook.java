package dev.resilience.agent.guard.route;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.IsolationPool;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.SharedLimits;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.rules.Rule;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds the rules in force, and carries their guards' state from one file to the next. */
public final class Rulebook extends RulebookView {
  private static final long SECOND = 1_000_000_000;

  final SharedLimits shared;
  private final GuardBudget budget;
  private volatile List<GuardedRule> rules = Collections.emptyList();

  /** Only the ticking thread uses these two fields. */
  private long lastSecondAt;

  private @Nullable ProcessCpu cpu;

  public Rulebook(Environment environment) {
    this(environment, HeapBudget.GUARDS.bytes);
  }

  Rulebook(Environment environment, long bytesForGuards) {
    super(environment);
    shared = new SharedLimits(environment.clock);
    budget = new GuardBudget(bytesForGuards);
  }

  /** The rules in force with their guards, in the order of the file. */
  public List<GuardedRule> rules() {
    return rules;
  }

  /** A rule keeps its guards for as long as it keeps its name. */
  public synchronized void apply(List<Rule> rules, List<Path> fallbackJars) {
    Map<String, Guards> previous = new HashMap<>();
    for (GuardedRule active : this.rules) {
      previous.put(active.rule.name, active.guards);
    }
    List<GuardedRule> next = new ArrayList<>();
    for (Rule rule : rules) {
      Guards guards = previous.get(rule.name);
      if (guards != null && guards.tryConfigure(rule)) {
        previous.remove(rule.name);
      } else {
        guards = new Guards(this, rule);
      }
      next.add(new GuardedRule(rule, next.size(), guards));
    }
    this.rules = Collections.unmodifiableList(next);
    putInForce(new ActiveRules(next, fallbackJars));
    for (Guards gone : previous.values()) {
      gone.retire();
    }
    shared.retain(rules);
  }

  void enforceBudget() {
    budget.enforce(rules);
  }

  public void setFleetSize(int jvms) {
    shared.fleetSize = jvms;
  }

  /** Every guard, in the order of the rules. */
  public List<Guard> guards() {
    List<Guard> guards = new ArrayList<>();
    for (GuardedRule active : this.rules) {
      guards.addAll(active.guards());
    }
    return guards;
  }

  /** The thread pools of all bulkheads that have one. */
  public Set<IsolationPool> pools() {
    Set<IsolationPool> pools = new HashSet<>();
    for (Guard guard : guards()) {
      IsolationPool pool = guard.plan().pool;
      if (pool != null) {
        pools.add(pool);
      }
    }
    return pools;
  }

  /** Does what time alone brings about. Call several times a second, from one thread. */
  public void tick() {
    enforceBudget();
    long now = environment.now();
    boolean isBusy = false;
    double load = -1;
    for (Guard guard : guards()) {
      Plan plan = guard.plan();
      isBusy = isBusy || guard.activeAt(now) == now;
      if (plan.breaker != null) {
        plan.breaker.tick();
        isBusy |= plan.breaker.state() != State.CLOSED && needsNoCallToRecover(plan, plan.breaker);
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
    if (isBusy) {
      environment.activity.note();
    }
    if (now - lastSecondAt >= SECOND) {
      for (GuardedRule active : this.rules) {
        active.guards.tick(now, now - lastSecondAt);
      }
      lastSecondAt = now;
    }
  }

  private static boolean needsNoCallToRecover(Plan plan, CircuitBreaker breaker) {
    return plan.healthCheck != null
        || (breaker.state() == State.OPEN
            && breaker.settings().automaticTransitionFromOpenToHalfOpenEnabled);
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

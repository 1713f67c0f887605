package dev.resilience.agent.guard;

import dev.resilience.agent.guard.condition.Condition;
import dev.resilience.agent.guard.condition.Monitor;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Counters;
import dev.resilience.agent.guard.stats.Histogram;
import dev.resilience.agent.guard.stats.Traffic;
import dev.resilience.agent.guard.stats.TransitionEvent;
import dev.resilience.agent.guard.stats.Transitions;
import dev.resilience.agent.policy.breaker.BreakerListener;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Transition;
import dev.resilience.agent.runtime.Callers;
import dev.resilience.agent.runtime.Callers.Caller;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.LimitsView;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.spi.WaitingList;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One rule's policies and counts for one target. It lives across reloads. */
public final class Guard implements GuardView, BreakerListener {
  /** A call is noticed at the next tick, so one from before a reload can seem this much later. */
  private static final long SLACK_NANOS = 3_000_000_000L;

  private static final int MOST_CALLERS_NAMED = 5;

  public final Environment environment;

  /** The guard has the name of its rule. */
  public final String name;

  public final String target;

  public final Traffic traffic = new Traffic();

  /** These count what has happened to calls. */
  public final Counters counters = new Counters(traffic);

  /** What the rule would have done in shadow mode: rejections, retries, timeouts, fallbacks. */
  public final Counters wouldHave = new Counters(null);

  public final Callers callers = new Callers();
  public final Waiters waiters = new Waiters(this);
  public final Recovery recovery;
  public final Transitions transitions;
  public final Monitor monitor;
  public final FallbackLimit fallbackLimit = new FallbackLimit();

  private final LastGood answers;

  public final HungCalls hungCalls = new HungCalls();
  public final HungCalls hungConnecting = new HungCalls();

  private final String preamble;
  private volatile Plan plan;
  private volatile boolean retired;
  private volatile long openedAt = Long.MIN_VALUE;
  private volatile long configuredAt;

  /** The monitor of the rule's collection of guards protects these two fields. */
  private long activitySeen;

  private volatile long activeAt;

  @SuppressWarnings("NullAway") // The plan only keeps this guard, to report to later.
  public Guard(
      Environment environment, Rule rule, String target, SharedLimits shared, LastGood answers) {
    this.answers = answers;
    this.environment = environment;
    this.recovery = new Recovery(environment.clock);
    this.name = rule.name;
    this.target = target;
    this.preamble = "resilience: " + name + " (" + target + ") ";
    this.activeAt = environment.now();
    this.transitions = new Transitions(activeAt);
    this.monitor = new Monitor(this, activeAt);
    this.plan = new Plan(this, rule, null, shared);
  }

  public Plan plan() {
    return plan;
  }

  @Override
  public Rule rule() {
    return plan.rule;
  }

  @Override
  public Environment environment() {
    return environment;
  }

  @Override
  public LimitsView limits() {
    return plan;
  }

  @Override
  public WaitingList waitingList() {
    return waiters;
  }

  @Override
  public LastGood answers() {
    return answers;
  }

  @Override
  public boolean isCircuitClosed() {
    CircuitBreaker breaker = plan.breaker;
    return breaker == null || breaker.state() == State.CLOSED;
  }

  @Override
  public long medianNanos() {
    Histogram healthy = traffic.latency(Verdict.HEALTHY);
    return healthy == null ? 0 : Math.max(0, Histogram.quantileNanos(healthy.counts(), 0.5));
  }

  @Override
  public LongConsumer startUpload() {
    int mark = traffic.startUpload();
    return nanos -> traffic.endUpload(mark, nanos);
  }

  /**
   * Runs the attempts of the rule's async calls. Only other attempts of that rule can delay one.
   */
  public Executor attempts() {
    return environment.tasks.group("attempts of ".concat(name));
  }

  /** Runs the rule's fallbacks. Only other fallbacks of that rule can delay one. */
  public Executor fallbacks() {
    return environment.tasks.group("fallbacks of ".concat(name));
  }

  /** Stops the rule's calls and delivers their outcomes, which runs their callers' callbacks. */
  public Executor outcomes() {
    return environment.tasks.group("outcomes of ".concat(name));
  }

  @Override
  public void onWorker(Runnable task) {
    outcomes().execute(task);
  }

  public void configure(Rule rule, SharedLimits shared) {
    Plan old = plan;
    plan = new Plan(this, rule, old, shared);
    if (plan.pool != old.pool) {
      windDownOwnPool(old);
    }
    if (rule.circuitBreaker == null) {
      transitions.breakerRemoved();
    }
    configuredAt = environment.now();
  }

  /** Whether no call has come since the last reload, which may have sent them to another rule. */
  public boolean isUnusedSinceReload() {
    return configuredAt > 0 && activeAt - configuredAt < SLACK_NANOS && inFlight() == 0;
  }

  /**
   * The permits in use where there is a bulkhead, which may be shared. A shadow's permits are only
   * simulated, so they never hide its real calls.
   */
  public int inFlight() {
    Plan current = plan;
    int permits = current.bulkhead == null ? 0 : current.bulkhead.inUse();
    return current.bulkhead != null && current.isEnforced()
        ? permits
        : Math.max(permits, traffic.inFlight());
  }

  @Override
  public boolean isRetired() {
    return retired;
  }

  public void retire() {
    retired = true;
    windDownOwnPool(plan);
  }

  /** A shared pool may serve other guards, and is wound down when no rule names it any longer. */
  private static void windDownOwnPool(Plan old) {
    if (old.pool != null && old.rule.bulkhead != null && old.rule.bulkhead.shared == null) {
      old.pool.windDown();
    }
  }

  /** Is called on the caller's thread as a call begins. */
  public void sampleCaller(Operation operation) {
    if (callers.wantsSample()) {
      callers.onCall(operation.woven.className());
    }
  }

  /** When it was last seen in use, to within a tick. */
  public long activeAt(long now) {
    long activity = counters.attempts() + counters.rejections();
    if (activity != activitySeen || traffic.inFlight() > 0) {
      activitySeen = activity;
      activeAt = now;
    }
    return activeAt;
  }

  public void tick(long now, long nanosSinceLastTick) {
    Plan current = plan;
    if (current.budget != null) {
      current.budget.tick();
    }
    if (current.rule.hedge != null) {
      traffic.tickP95();
    }
    activeAt(now);
    callers.tick();
    traffic.tick(activitySeen, nanosSinceLastTick);
    monitor.tick(now);
  }

  @Override
  public void recordStall() {
    (plan.isEnforced() ? counters : wouldHave).add(Count.TIMEOUTS);
    recordLateFailure("idle timeout");
  }

  @Override
  public void recordReply() {
    CircuitBreaker breaker = plan.breaker;
    if (breaker != null) {
      breaker.observe().record(false, false, null);
    }
  }

  @Override
  public void recordGivenUp(long startedAt) {
    if (plan.cancelled.showsHang(startedAt, environment.now(), traffic.latency(Verdict.HEALTHY))) {
      recordLateFailure("no answer before its caller gave up");
    }
  }

  @Override
  public void recordLateFailure(String what) {
    if (plan.isEnforced()) {
      monitor.failed(what, false);
    }
    CircuitBreaker breaker = plan.breaker;
    if (breaker != null) {
      breaker.observe().record(true, false, what);
    }
  }

  @Override
  public boolean hasOpenedSince(long time) {
    return openedAt > time;
  }

  @Override
  public void onTransition(Transition transition) {
    recovery.onTransition(transition);
    transitions.record(transition, environment.now());
    if (transition.to == State.OPEN) {
      openedAt = environment.now();
    } else if (transition.to == State.CLOSED) {
      hungCalls.targetRecovered();
      hungConnecting.targetRecovered();
      waiters.circuitClosed();
    }
    StringBuilder text = new StringBuilder(transition.toString());
    if (monitor.onTransition(transition) == Condition.DRILL && transition.to == State.OPEN) {
      text.append("; a drill injected the faults");
    }
    if (transition.to == State.OPEN) {
      text.append(calledBy());
    }
    if (plan.rule.mode == Rule.Mode.SHADOW) {
      text.append(" (shadow: no call is changed)");
    }
    Level level =
        transition.routine ? Level.DEBUG : transition.to == State.OPEN ? Level.WARN : Level.INFO;
    environment.events.emit(new TransitionEvent(level, name, target, text.toString(), transition));
  }

  /** Ends a sentence about trouble with the callers that it hurts; empty if none is known. */
  public String calledBy() {
    StringJoiner text = new StringJoiner(", ", "; called by ", "").setEmptyValue("");
    List<Caller> all = callers.list();
    List<Caller> sampled = new ArrayList<>(all);
    sampled.removeIf(caller -> caller.path == null && hasPath(caller.method, all));
    for (Caller caller : sampled.subList(0, Math.min(sampled.size(), MOST_CALLERS_NAMED))) {
      text.add(caller.toString());
    }
    return sampled.size() > MOST_CALLERS_NAMED ? text + " and others" : text.toString();
  }

  private static boolean hasPath(@Nullable String method, List<Caller> all) {
    return all.stream().anyMatch(each -> each.path != null && Objects.equals(each.method, method));
  }

  @Override
  public String says(String what) {
    return preamble.concat(what);
  }

  public String saysRejected(String reason) {
    return says("rejected the call: ".concat(reason));
  }

  @Override
  public String saysStalled(long nanos) {
    return says("stopped the call: idle timeout of " + Durations.text(nanos) + " passed");
  }

  public String saysTimedOut(long nanos) {
    return says("stopped the call: timeout of " + Durations.text(nanos) + " passed");
  }

  @Override
  public String toString() {
    return name + " (" + target + ")";
  }
}

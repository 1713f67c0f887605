package dev.resilience.agent.guard;

import dev.resilience.agent.policy.Durations;
import dev.resilience.agent.policy.breaker.BreakerListener;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Transition;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;

/** One rule's policies and counts for one target. It lives across reloads. */
public final class Guard implements BreakerListener {
  public final Environment environment;

  /** The rule's. */
  public final String name;

  public final String target;

  /** What happened. */
  public final Counters counters = new Counters();

  /** What the rule would have done in shadow mode: rejections, retries, timeouts, fallbacks. */
  public final Counters wouldHave = new Counters();

  public final Traffic traffic = new Traffic();
  public final Waiters waiters = new Waiters();
  public final Recovery recovery;
  public final Transitions transitions;
  public final FallbackGate fallbackGate = new FallbackGate();

  /** The rule's, for {@code lastGood} answers that hold none of the application's objects. */
  public final LastGood answers;

  final HungCalls hungCalls = new HungCalls();
  final HungCalls hungBorrows = new HungCalls();

  private final String preamble;
  private volatile Plan plan;
  private volatile boolean retired;
  private volatile long openedAt = Long.MIN_VALUE;

  /** Guarded by the monitor of the rule's {@link Guards}. */
  private long activitySeen;

  private long activeAt;

  @SuppressWarnings("NullAway") // The plan only keeps this guard, to report to later.
  Guard(Environment environment, Rule rule, String target, Shared shared, LastGood answers) {
    this.answers = answers;
    this.environment = environment;
    this.recovery = new Recovery(environment.clock);
    this.name = rule.name;
    this.target = target;
    this.preamble = "resilience: " + name + " (" + target + ") ";
    this.activeAt = environment.now();
    this.transitions = new Transitions(activeAt);
    this.plan = new Plan(this, rule, null, shared);
  }

  public Plan plan() {
    return plan;
  }

  void configure(Rule rule, Shared shared) {
    plan = new Plan(this, rule, plan, shared);
    if (rule.circuitBreaker == null) {
      transitions.breakerRemoved(environment.now());
    }
  }

  /** Whether it has been evicted, or its rule removed. Calls in flight still end here. */
  public boolean isRetired() {
    return retired;
  }

  void retire() {
    retired = true;
  }

  /** When it was last seen in use, to within a tick. */
  long activeAt(long now) {
    long activity = counters.attempts() + counters.rejections();
    if (activity != activitySeen || traffic.inFlight() > 0) {
      activitySeen = activity;
      activeAt = now;
    }
    return activeAt;
  }

  void tick(long now, long nanosSinceLastTick) {
    Plan current = plan;
    if (current.budget != null) {
      current.budget.tick();
    }
    if (current.rule.hedge != null) {
      traffic.tickP95();
    }
    activeAt(now);
    traffic.tick(activitySeen, nanosSinceLastTick);
  }

  /** Counts a stall that came after its call was recorded, as a failure of its own. */
  public void recordStall() {
    counters.add(Count.TIMEOUTS);
    recordLateFailure("idle timeout");
  }

  void recordLateFailure(String what) {
    CircuitBreaker breaker = plan.breaker;
    if (breaker != null) {
      breaker.observe().record(true, false, what);
    }
  }

  /** Whether its breaker has opened after this time. */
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
      hungBorrows.targetRecovered();
      waiters.circuitClosed();
    }
    String text =
        plan.rule.mode == Rule.Mode.SHADOW
            ? transition + " (shadow: no call is changed)"
            : transition.toString();
    Level level =
        transition.routine ? Level.DEBUG : transition.to == State.OPEN ? Level.WARN : Level.INFO;
    environment.events.emit(new Event(level, "transition", name, target, text, transition));
  }

  /** The message of an exception from this guard. */
  public String says(String what) {
    return preamble.concat(what);
  }

  String saysRejected(String reason) {
    return says("rejected the call: ".concat(reason));
  }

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

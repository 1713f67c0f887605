package dev.resilience.agent.guard;

import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.agent.spi.WaitingList;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The calls and message consumers that wait for one guard, where they would have been rejected. */
public final class Waiters implements WaitingList {
  private static final long LOG_INTERVAL_NANOS = 60_000_000_000L;

  /** How long one consumer has, to take a message and make its call, before another may try. */
  private static final long TURN_NANOS = 500_000_000;

  /** One call or consumer that waits. */
  public static final class Waiter {
    private final String who;
    private final boolean isPatient;
    private volatile Refusal awaited = Refusal.CIRCUIT;

    /** When the wait began, by {@link Environment#now}. */
    public final long since;

    public Waiter(String who, boolean isPatient, long since) {
      this.who = who;
      this.isPatient = isPatient;
      this.since = since;
    }

    /** Says who waits for what. It holds a thread's name, which is the application's text. */
    @Override
    public String toString() {
      return who + " waits for " + words(awaited);
    }
  }

  private final Guard guard;
  private final Map<Object, Waiter> waiting = new ConcurrentHashMap<>();

  /** When each kind of wait was last logged. The monitor guards this and the turn. */
  private final Map<String, Long> loggedAt = new HashMap<>();

  /**
   * Spares the calls of all other guards a look at their thread's patient caller. Only the thread
   * that has set it needs to see it.
   */
  private boolean hasHandedWorkBack;

  private @Nullable Object turnHolder;
  private long turnEndsAt;

  Waiters(Guard guard) {
    this.guard = guard;
  }

  /** How many wait now. */
  public int count() {
    return waiting.size();
  }

  /** Returns the callers that wait now, the longest first. */
  public List<Waiter> list() {
    List<Waiter> all = new ArrayList<>(waiting.values());
    all.sort(Comparator.comparingLong(waiter -> waiter.since));
    return all;
  }

  /** Adds the waiter, or changes what it waits for. */
  public void add(Object caller, Waiter waiter, Refusal awaited) {
    boolean changed = waiter.awaited != awaited;
    waiter.awaited = awaited;
    if ((waiting.put(caller, waiter) == null || changed) && isNews(waiter)) {
      String advice =
          waiter.isPatient
              ? "; if the consumer can do without this dependency, set waitWhileOpen: false under"
                  + " the rule's circuitBreaker"
              : "";
      Level level = awaited == Refusal.CIRCUIT ? Level.WARN : Level.INFO;
      guard.environment.events.emit(
          Event.of(level, "waiting", guard.name, guard.target, waiter + advice));
    }
  }

  @Override
  public void remove(Object caller) {
    waiting.remove(caller);
  }

  /** Has the caller's work come again if it can, and returns whether it will. */
  public boolean handBack(PatientCaller caller) {
    hasHandedWorkBack = true;
    return caller.handBack(guard);
  }

  /**
   * Whether the current thread goes on with work that it has handed back. A call for that work
   * would overtake the one that was rejected, and would be made again with the next delivery.
   */
  public boolean isCallOfWorkHandedBack() {
    PatientCaller caller = hasHandedWorkBack ? PatientCaller.current() : null;
    return caller != null && caller.wasHandedBackAt(guard) && caller.isStillHandled();
  }

  @Override
  public long limitNanos() {
    Rule rule = guard.rule();
    return guard.plan().isEnforced() && rule.fallback.isEmpty()
        ? PatientCaller.waitLimitNanos(rule, true)
        : 0;
  }

  @Override
  public boolean mustWait(Object caller, String who, boolean needsRatePermit) {
    if (guard.isRetired() || limitNanos() == 0) {
      return false;
    }
    Plan plan = guard.plan();
    boolean isShut =
        plan.rule.mode == Rule.Mode.FORCED_OPEN
            || (!guard.isCircuitClosed() && !takeProbe(caller, plan));
    if (!isShut && !(needsRatePermit && plan.nanosUntilPermit() > 0)) {
      return false;
    }
    Waiter listed = waiting.get(caller);
    add(
        caller,
        listed != null ? listed : new Waiter(who, true, guard.environment.now()),
        isShut ? Refusal.CIRCUIT : Refusal.RATE_LIMIT);
    return true;
  }

  private boolean takeProbe(Object caller, Plan plan) {
    return guard.recovery.healthCheck(plan) == null
        && (plan.breaker == null || plan.breaker.nanosUntilProbe() == 0)
        && takeTurn(caller, guard.environment.now());
  }

  private static String words(Refusal awaited) {
    switch (awaited) {
      case RAMP_UP:
        return "the circuit to ramp up";
      case BULKHEAD:
        return "room in the bulkhead";
      case RATE_LIMIT:
        return "a permit of the rate limit";
      case CPU:
        return "spare CPU";
      default:
        return "the circuit to close";
    }
  }

  /** Each kind of wait is logged once a minute, and again in the next outage. */
  private synchronized boolean isNews(Waiter waiter) {
    long now = guard.environment.now();
    String kind = waiter.awaited + " " + waiter.isPatient;
    Long last = loggedAt.get(kind);
    if (last != null && now - last < LOG_INTERVAL_NANOS) {
      return false;
    }
    loggedAt.put(kind, now);
    return true;
  }

  /** Has the waits of the next outage logged, however soon it comes. */
  synchronized void circuitClosed() {
    loggedAt.keySet().removeIf(kind -> kind.startsWith(Refusal.CIRCUIT.name()));
  }

  /** Lets one consumer at a time take a message for a probe that is due. */
  private synchronized boolean takeTurn(Object consumer, long now) {
    if (turnHolder != consumer && now < turnEndsAt) {
      return false;
    }
    turnHolder = consumer;
    turnEndsAt = now + TURN_NANOS;
    return true;
  }
}

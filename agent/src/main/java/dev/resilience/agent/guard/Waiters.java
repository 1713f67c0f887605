package dev.resilience.agent.guard;

import dev.resilience.rules.LogSettings.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The calls and message consumers that wait for one guard, where they would have been rejected. */
public final class Waiters {
  private static final long LOG_INTERVAL_NANOS = 60_000_000_000L;

  /** How long one consumer has, to take a message and make its call, before another may try. */
  private static final long TURN_NANOS = 500_000_000;

  /** What a waiter waits for. */
  enum Awaited {
    CIRCUIT("the circuit to close"),
    RAMP_UP("the circuit to ramp up"),
    BULKHEAD("room in the bulkhead"),
    RATE_LIMIT("a permit of the rate limit"),
    CPU("spare CPU");

    final String words;

    Awaited(String words) {
      this.words = words;
    }
  }

  /** One call or consumer that waits. */
  public static final class Waiter {
    private final String who;
    private final boolean isConsumer;
    private volatile Awaited awaited = Awaited.CIRCUIT;

    /** When the wait began, by {@link Environment#now}. */
    public final long since;

    Waiter(String who, boolean isConsumer, long since) {
      this.who = who;
      this.isConsumer = isConsumer;
      this.since = since;
    }

    /** Says who waits for what. It holds a thread's name, which is the application's text. */
    @Override
    public String toString() {
      return who + " waits for " + awaited.words;
    }
  }

  private final Set<Waiter> waiting = ConcurrentHashMap.newKeySet();

  /** When each kind of wait was last logged. The monitor guards this and the turn. */
  private final Map<String, Long> loggedAt = new HashMap<>();

  private @Nullable Object turnHolder;
  private long turnEndsAt;

  /** How many wait now. */
  public int count() {
    return waiting.size();
  }

  /** Those that wait now, the longest first. */
  public List<Waiter> list() {
    List<Waiter> all = new ArrayList<>(waiting);
    all.sort(Comparator.comparingLong(waiter -> waiter.since));
    return all;
  }

  /** Adds the waiter, or changes what it waits for. */
  void add(Guard guard, Waiter waiter, Awaited awaited) {
    boolean changed = waiter.awaited != awaited;
    waiter.awaited = awaited;
    if ((waiting.add(waiter) || changed) && isNews(guard, waiter)) {
      String advice =
          waiter.isConsumer
              ? "; if the consumer can do without this dependency, set waitWhileOpen: false under"
                  + " the rule's circuitBreaker"
              : "";
      Level level = awaited == Awaited.CIRCUIT ? Level.WARN : Level.INFO;
      guard.environment.events.emit(Event.of(level, "waiting", guard, waiter + advice));
    }
  }

  void remove(Waiter waiter) {
    waiting.remove(waiter);
  }

  /** Each kind of wait is logged once a minute, and again in the next outage. */
  private synchronized boolean isNews(Guard guard, Waiter waiter) {
    long now = guard.environment.now();
    String kind = waiter.awaited + " " + waiter.isConsumer;
    Long last = loggedAt.get(kind);
    if (last != null && now - last < LOG_INTERVAL_NANOS) {
      return false;
    }
    loggedAt.put(kind, now);
    return true;
  }

  /** Has the waits of the next outage logged, however soon it comes. */
  synchronized void circuitClosed() {
    loggedAt.keySet().removeIf(kind -> kind.startsWith(Awaited.CIRCUIT.name()));
  }

  /** Lets one consumer at a time take a message for a probe that is due. */
  synchronized boolean takeTurn(Object consumer, long now) {
    if (turnHolder != consumer && now < turnEndsAt) {
      return false;
    }
    turnHolder = consumer;
    turnEndsAt = now + TURN_NANOS;
    return true;
  }
}

package dev.resilience.agent.guard.stats;

import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Transition;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a guard's breaker has been through, in a fixed amount of memory. Times are those of {@link
 * Environment#now}. All of it is guarded by this object's monitor, under which no other is taken.
 */
@SuppressWarnings("EnumOrdinal")
public final class Transitions {
  /** A breaker flaps when it leaves CLOSED this many times within {@link #FLAP_NANOS}. */
  public static final int FLAPS = 3;

  public static final long FLAP_NANOS = 600_000_000_000L;

  /** The upper bounds by which recoveries are counted. */
  public static final List<Integer> RECOVERY_SECONDS =
      Collections.unmodifiableList(Arrays.asList(1, 5, 15, 30, 45, 60, 120, 300, 900, 3600));

  private static final int STATES = State.values().length;
  private static final long[] NO_TRANSITIONS = new long[STATES * STATES];
  private static final long[] NO_RECOVERIES = new long[RECOVERY_SECONDS.size()];
  private static final long[] NO_OPENINGS = new long[FLAPS];

  public final long createdAt;

  /** Most breakers never open, so they share these three arrays until their first transition. */
  private long[] counts = NO_TRANSITIONS;

  private long[] recoveredWithin = NO_RECOVERIES;
  private long[] lastOpenings = NO_OPENINGS;
  private State state = State.CLOSED;
  private long nanosDown;
  private long lastNanosDown;
  private long recoveredAt;
  private @Nullable String whyOpen;

  public Transitions(long now) {
    createdAt = now;
  }

  public synchronized void record(Transition transition, long now) {
    if (counts == NO_TRANSITIONS) {
      recoveredWithin = NO_RECOVERIES.clone();
      lastOpenings = NO_OPENINGS.clone();
      counts = NO_TRANSITIONS.clone();
    }
    if (transition.from == State.CLOSED) {
      System.arraycopy(lastOpenings, 0, lastOpenings, 1, FLAPS - 1);
      lastOpenings[0] = now;
      whyOpen = transition.reason;
    } else if (transition.to == State.CLOSED) {
      nanosDown += transition.nanosDown;
      lastNanosDown = transition.nanosDown;
      recoveredAt = now;
      for (int i = 0; i < recoveredWithin.length; i++) {
        if (transition.nanosDown <= TimeUnit.SECONDS.toNanos(RECOVERY_SECONDS.get(i))) {
          recoveredWithin[i]++;
        }
      }
    }
    counts[transition.from.ordinal() * STATES + transition.to.ordinal()]++;
    state = transition.to;
  }

  /** A breaker that comes back with a later reload starts closed. */
  public synchronized void breakerRemoved() {
    state = State.CLOSED;
  }

  public synchronized long count(State from, State to) {
    return counts[from.ordinal() * STATES + to.ordinal()];
  }

  /** The time since the breaker was last closed; 0 while it is. */
  public synchronized long outageNanos(long now) {
    return state == State.CLOSED ? 0 : Math.max(0, now - lastOpenings[0]);
  }

  /** Why the latest outage began; null if there has been none. */
  public synchronized @Nullable String whyOpen() {
    return whyOpen;
  }

  public synchronized boolean isFlapping(long now) {
    return count(State.CLOSED, State.OPEN) >= FLAPS && now - lastOpenings[FLAPS - 1] <= FLAP_NANOS;
  }

  public synchronized Recoveries recoveries() {
    return new Recoveries(this);
  }

  /** The outages that have ended, at one moment. */
  public static final class Recoveries {
    public final long count;
    public final long totalNanos;
    public final long latestNanos;
    public final long latestAt;

    /** How many took no longer than each of {@link #RECOVERY_SECONDS}. */
    public final long[] within;

    private Recoveries(Transitions of) {
      count = of.count(State.HALF_OPEN, State.CLOSED) + of.count(State.OPEN, State.CLOSED);
      totalNanos = of.nanosDown;
      latestNanos = of.lastNanosDown;
      latestAt = of.recoveredAt;
      within = of.recoveredWithin.clone();
    }
  }
}

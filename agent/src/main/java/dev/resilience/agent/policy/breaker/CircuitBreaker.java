package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.policy.Clock;
import dev.resilience.rules.BreakerSettings;
import org.jspecify.annotations.Nullable;

/**
 * Stops calls to a target that fails or is slow, and probes it until it is well.
 *
 * <p>Admission takes no lock while closed or open. Transitions take one, which puts them in order.
 */
public final class CircuitBreaker {
  private static final Ticket UNRECORDED =
      new Ticket() {
        @Override
        public void record(boolean failed, boolean slow, @Nullable String what) {}

        @Override
        public void release() {}
      };

  final Clock clock;

  /** Held to change the stay or the settings. Taken before a window's monitor, never after. */
  final Object lock = new Object();

  private final BreakerListener listener;
  private volatile BreakerSettings settings;
  private volatile Stay stay;

  public CircuitBreaker(BreakerSettings settings, Clock clock, BreakerListener listener) {
    this.settings = settings;
    this.clock = clock;
    this.listener = listener;
    this.stay = new Closed(this, clock.nanoTime());
  }

  /** Admits a call, as a probe if half-open. Null is a rejection. */
  public @Nullable Ticket admit() {
    return admit(true);
  }

  /**
   * Admits a call whose success is no evidence of health, such as borrowing a pooled connection.
   * While half-open it takes no slot, and counts only if it fails or is slow, as a failed probe.
   */
  public @Nullable Ticket admitWithoutProbe() {
    return admit(false);
  }

  @Nullable Ticket admit(boolean asProbe) {
    Stay current = stay;
    // Spelt out so that the healthy path stays inlined once other states have been seen.
    return current instanceof Closed ? (Closed) current : current.admit(asProbe);
  }

  /** For a call that must run whatever the state. It is recorded only if the breaker is closed. */
  public Ticket observe() {
    Stay current = stay;
    return current instanceof Closed ? (Closed) current : UNRECORDED;
  }

  /** Adds a call that was turned away without asking to those that the outage has cost. */
  public void countRejection() {
    stay.countRejection();
  }

  /** Opens now, unless already open. From half-open this counts as a failed round of probes. */
  public void trip(String reason) {
    synchronized (lock) {
      stay.trip(reason);
    }
  }

  /** Does what time alone brings about: the automatic transition, and the expiry of probes. */
  public void tick() {
    stay.tick();
  }

  public State state() {
    return stay.state;
  }

  /** What is left of the wait while open; otherwise 0. */
  public long nanosUntilProbe() {
    Stay current = stay;
    return current instanceof Open ? ((Open) current).nanosLeft() : 0;
  }

  public Snapshot snapshot() {
    synchronized (lock) {
      return new Snapshot(stay.state, clock.nanoTime() - stay.since, stay.tally());
    }
  }

  public BreakerSettings settings() {
    return settings;
  }

  /**
   * Takes new settings and keeps the state. A window keeps the outcomes that still fit, unless its
   * type changes, and is held against the new thresholds at the next outcome. A new open wait
   * counts from when the breaker opened.
   */
  public void configure(BreakerSettings newSettings) {
    synchronized (lock) {
      BreakerSettings previous = settings;
      settings = newSettings;
      stay.reconfigured(previous);
    }
  }

  boolean isIn(Stay candidate) {
    return stay == candidate;
  }

  /** Needs the lock. */
  void enter(Stay next, String reason, long nanosDown) {
    Stay previous = stay;
    stay = next;
    listener.onTransition(
        new Transition(previous.state, next.state, reason, next.since - previous.since, nanosDown));
  }
}

package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.runtime.Clock;
import dev.resilience.rules.BreakerSettings;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * Stops calls to a target that fails or is slow, and probes it until it is well.
 *
 * <p>Admission takes no lock while closed or open. The phase and the settings change under this
 * object's lock, which puts transitions in order. It is taken before a window's monitor, never
 * after.
 */
public final class CircuitBreaker {
  private static final Ticket UNRECORDED =
      new Ticket() {
        @Override
        public void record(boolean failed, boolean slow, @Nullable String what) {}
      };

  /** Jitter is drawn only during an outage, so all breakers can share its source. */
  private static final Random JITTER = new Random();

  final Clock clock;

  /** The source of the auto wait's jitter. */
  final Random random;

  private final BreakerListener listener;
  private volatile BreakerSettings settings;
  private volatile Phase phase;

  public CircuitBreaker(BreakerSettings settings, Clock clock, BreakerListener listener) {
    this(settings, clock, listener, JITTER);
  }

  CircuitBreaker(BreakerSettings settings, Clock clock, BreakerListener listener, Random random) {
    this.random = random;
    this.settings = settings;
    this.clock = clock;
    this.listener = listener;
    this.phase = new Closed(this, clock.nanoTime(), null);
  }

  /** Admits a call, as a probe if half-open. Null is a rejection. */
  public @Nullable Ticket admit() {
    return admit(true);
  }

  /**
   * Admits a call whose success is no evidence of health, such as borrowing a pooled connection.
   * While half-open it takes no call's slot, and counts only if it fails or is slow, as a failed
   * probe.
   */
  public @Nullable Ticket admitWithoutProbe() {
    return admit(false);
  }

  /**
   * Admits like {@link #admit()}, but a refusal is not counted, since the caller will ask again.
   */
  public @Nullable Ticket admitWaiting() {
    return phase.admit(true);
  }

  /** Returns null, having changed nothing, unless the circuit is closed. */
  public @Nullable Ticket admitIfClosed() {
    Phase current = phase;
    return current instanceof Closed ? (Closed) current : null;
  }

  private @Nullable Ticket admit(boolean asProbe) {
    Phase current = phase;
    Ticket ticket = current.admit(asProbe);
    if (ticket == null) {
      countRejection(current);
    }
    return ticket;
  }

  /** For a call that must run whatever the state. It is recorded only if the breaker is closed. */
  public Ticket observe() {
    Ticket ticket = admitIfClosed();
    return ticket != null ? ticket : UNRECORDED;
  }

  /** Adds a call that was turned away without asking to those that the outage has cost. */
  public void countRejection() {
    countRejection(phase);
  }

  private static void countRejection(Phase rejecting) {
    Outage outage = rejecting.outage();
    if (outage != null) {
      outage.rejected.increment();
    }
  }

  /**
   * Opens now, unless already open. From half-open this fails a fixed wait's round of probes, and
   * leaves the auto wait's alone.
   */
  public synchronized void trip(String reason) {
    phase.trip(reason);
  }

  /** Does what time alone brings about: the automatic transition, and the expiry of probes. */
  public void tick() {
    phase.tick();
  }

  public State state() {
    return phase.state;
  }

  /** The time until the next probe is due. At 0 it may still have to wait for a slot. */
  public long nanosUntilProbe() {
    return phase.nanosUntilProbe();
  }

  /**
   * How long a call that was not admitted may wait for the probe in flight. It is 0 unless that
   * probe is the first call after a quiet spell, in which the target may well have recovered.
   */
  public long nanosToFollowProbe() {
    return phase.nanosToFollowProbe();
  }

  /**
   * Notes that a probe has just failed in a way that its own request may have caused, as with a
   * 500. Such probes of one call or message lengthen the {@code auto} wait only once.
   *
   * @param work equal for all probes of one call, or of all deliveries of one message
   * @return how many such probes the work has failed in this outage, or 0 if so many others have
   *     failed too that the target is to blame
   */
  public synchronized int suspect(Object work) {
    Outage outage = phase.outage();
    return outage == null ? 0 : outage.suspect(work, clock.nanoTime());
  }

  public synchronized Snapshot snapshot() {
    return new Snapshot(phase.state, clock.nanoTime() - phase.since, phase.tally());
  }

  public BreakerSettings settings() {
    return settings;
  }

  /**
   * Takes new settings and keeps the state. A window keeps the outcomes that still fit, unless its
   * type changes, and is held against the new thresholds at the next outcome. A new open wait
   * counts from when the breaker opened.
   */
  public synchronized void configure(BreakerSettings newSettings) {
    BreakerSettings previous = settings;
    settings = newSettings;
    phase.reconfigured(previous);
  }

  boolean isIn(Phase candidate) {
    return phase == candidate;
  }

  Phase phase() {
    return phase;
  }

  /** Needs the lock. */
  void enter(Phase next, Transition transition) {
    phase = next;
    listener.onTransition(transition);
  }

  /** Starts the present state afresh, with no transition. Needs the lock. */
  void replace(Phase next) {
    phase = next;
  }
}

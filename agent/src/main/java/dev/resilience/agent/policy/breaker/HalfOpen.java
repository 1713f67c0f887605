package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.policy.Durations;
import dev.resilience.rules.BreakerSettings;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One round of probes, whose rates close the breaker or open it again. Guarded by its lock. */
final class HalfOpen extends Stay {
  private final Outage outage;
  private final Ticket bystander = new Bystander();

  /** The probes that have not ended, oldest first. */
  private final Set<Probe> out = new LinkedHashSet<>();

  private final BadOutcomes bad = new BadOutcomes();
  private int slotsTaken;
  private int outcomes;
  private int succeeded;
  private @Nullable String lastFailure;

  HalfOpen(CircuitBreaker breaker, long since, Outage outage) {
    super(breaker, State.HALF_OPEN, since);
    this.outage = outage;
  }

  @Override
  @Nullable Ticket admit(boolean asProbe) {
    synchronized (breaker.lock) {
      expireProbes();
      if (breaker.isIn(this)) {
        return asProbe ? takeSlot() : bystander;
      }
    }
    return breaker.admit(asProbe);
  }

  @Override
  void countRejection() {
    outage.rejected.increment();
  }

  @Override
  void tick() {
    synchronized (breaker.lock) {
      expireProbes();
    }
  }

  @Override
  Tally tally() {
    BreakerSettings settings = breaker.settings();
    int minimum =
        Math.min(settings.minimumNumberOfCalls, settings.permittedNumberOfCallsInHalfOpenState);
    return new Tally(outcomes, bad, minimum, settings);
  }

  @Override
  void trip(String reason) {
    outage.failedRounds++;
    Open.enter(breaker, breaker.clock.nanoTime(), outage, tally(), reason);
  }

  /** A round that has shrunk may be complete, and then no further probe would come to end it. */
  @Override
  void reconfigured(BreakerSettings previous) {
    decide();
  }

  private @Nullable Ticket takeSlot() {
    if (slotsTaken >= breaker.settings().permittedNumberOfCallsInHalfOpenState) {
      outage.rejected.increment();
      return null;
    }
    Probe probe = new Probe(breaker.clock.nanoTime());
    out.add(probe);
    slotsTaken++;
    return probe;
  }

  private void expireProbes() {
    long limit = breaker.settings().maxWaitDurationInHalfOpenState.toNanos();
    while (!out.isEmpty() && breaker.isIn(this)) {
      Probe oldest = out.iterator().next();
      if (breaker.clock.nanoTime() - oldest.admittedAt < limit) {
        return;
      }
      oldest.record(true, false, "no answer in " + Durations.text(limit));
    }
  }

  private void count(boolean failed, boolean slow, @Nullable String what) {
    if (!breaker.isIn(this)) {
      return;
    }
    outcomes++;
    bad.add(failed, slow);
    if (failed) {
      lastFailure = what;
    } else {
      succeeded++;
    }
    decide();
  }

  private void decide() {
    Tally tally = tally();
    if (tally.isBreach()) {
      trip(tally.explain("probes", lastFailure));
    } else if (tally.hasMinimum()) {
      close();
    }
  }

  private void close() {
    long now = breaker.clock.nanoTime();
    long down = now - outage.since;
    long rejected = outage.rejected.sum();
    String probes = succeeded + " of " + outcomes + " probes succeeded";
    String cost = rejected + (rejected == 1 ? " call" : " calls") + " rejected";
    breaker.enter(
        new Closed(breaker, now),
        probes + "; was down " + Durations.text(down) + ", " + cost,
        down);
  }

  /** Holds a slot. Whichever comes first of its outcome, its release and its expiry counts. */
  private final class Probe implements Ticket {
    final long admittedAt;

    Probe(long admittedAt) {
      this.admittedAt = admittedAt;
    }

    @Override
    public void record(boolean failed, boolean slow, @Nullable String what) {
      synchronized (breaker.lock) {
        if (out.remove(this)) {
          count(failed, slow, what);
        }
      }
    }

    @Override
    public void release() {
      synchronized (breaker.lock) {
        if (out.remove(this)) {
          slotsTaken--;
        }
      }
    }
  }

  /** For calls that can show that the target is ill, but not that it is well. */
  private final class Bystander implements Ticket {
    @Override
    public void record(boolean failed, boolean slow, @Nullable String what) {
      if (failed || slow) {
        synchronized (breaker.lock) {
          count(true, slow, failed ? what : "a slow call");
        }
      }
    }

    @Override
    public void release() {}
  }
}

package dev.resilience.agent.policy.breaker;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The round of probes after a fixed wait: the first calls that come are its probes, all at once.
 */
final class FixedRound extends HalfOpen {
  /** The probes that have not ended, and when each was admitted. */
  private final Map<Ticket, Long> probes = new LinkedHashMap<>();

  private int slotsTaken;

  FixedRound(CircuitBreaker breaker, long since, Outage outage) {
    super(breaker, since, outage, false);
  }

  @Override
  @Nullable Ticket takeSlot(boolean asProbe) {
    if (!asProbe) {
      return bystander;
    }
    if (slotsTaken >= permitted()) {
      return null;
    }
    Probe probe = new Probe();
    probes.put(probe, breaker.clock.nanoTime());
    slotsTaken++;
    return probe;
  }

  @Override
  void expireProbes() {
    expire(probes);
  }

  /** Holds a slot. Whichever comes first of its outcome, its release and its expiry counts. */
  private final class Probe implements Ticket {
    @Override
    public boolean isProbe() {
      return true;
    }

    @Override
    public void record(boolean failed, boolean slow, @Nullable String what) {
      synchronized (breaker) {
        if (probes.remove(this) != null) {
          count(failed, slow, what, false);
        }
      }
    }

    @Override
    public void release() {
      synchronized (breaker) {
        if (probes.remove(this) != null) {
          slotsTaken--;
        }
      }
    }
  }
}

package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.policy.Durations;
import dev.resilience.rules.BreakerSettings;
import org.jspecify.annotations.Nullable;

/** Rejects every call, without a lock, until the wait is over. */
final class Open extends Stay {
  private final Outage outage;
  private final Tally cause;
  private volatile long waitNanos;

  private Open(CircuitBreaker breaker, long since, Outage outage, Tally cause) {
    super(breaker, State.OPEN, since);
    this.outage = outage;
    this.cause = cause;
    this.waitNanos = waitNanos(breaker.settings(), outage.failedRounds);
  }

  /** Needs the breaker's lock. */
  static void enter(CircuitBreaker breaker, long now, Outage outage, Tally cause, String reason) {
    Open open = new Open(breaker, now, outage, cause);
    breaker.enter(open, reason + "; next probe in " + Durations.text(open.waitNanos), 0);
  }

  private static long waitNanos(BreakerSettings settings, long failedRounds) {
    long first = settings.waitDurationInOpenState.toNanos();
    if (!settings.enableExponentialBackoff) {
      return first;
    }
    double grown = first * Math.pow(settings.exponentialBackoffMultiplier, (double) failedRounds);
    long longest = settings.exponentialMaxWaitDurationInOpenState.toNanos();
    return Math.min((long) grown, longest);
  }

  long nanosLeft() {
    return Math.max(0, waitNanos - (breaker.clock.nanoTime() - since));
  }

  @Override
  @Nullable Ticket admit(boolean asProbe) {
    if (nanosLeft() > 0) {
      outage.rejected.increment();
      return null;
    }
    halfOpen();
    return breaker.admit(asProbe);
  }

  @Override
  void countRejection() {
    outage.rejected.increment();
  }

  @Override
  void tick() {
    if (breaker.settings().automaticTransitionFromOpenToHalfOpenEnabled && nanosLeft() == 0) {
      halfOpen();
    }
  }

  @Override
  Tally tally() {
    return cause;
  }

  @Override
  void trip(String reason) {}

  @Override
  void reconfigured(BreakerSettings previous) {
    waitNanos = waitNanos(breaker.settings(), outage.failedRounds);
  }

  private void halfOpen() {
    synchronized (breaker.lock) {
      if (breaker.isIn(this)) {
        int probes = breaker.settings().permittedNumberOfCallsInHalfOpenState;
        breaker.enter(
            new HalfOpen(breaker, breaker.clock.nanoTime(), outage),
            "letting " + probes + (probes == 1 ? " probe" : " probes") + " through",
            0);
      }
    }
  }
}

package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.runtime.Durations;
import dev.resilience.rules.BreakerSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Rejects every call, without a lock, until the wait is over. */
final class Open extends Phase {
  private final Outage outage;
  private final Tally cause;

  /** It is kept under a fixed wait too, in case a reload changes that to auto. */
  private final long autoWaitNanos;

  private volatile long waitNanos;

  Open(CircuitBreaker breaker, long since, Outage outage, Tally cause, long autoWaitNanos) {
    super(breaker, State.OPEN, since);
    this.outage = outage;
    this.cause = cause;
    this.autoWaitNanos = autoWaitNanos;
    this.waitNanos = waitUnder(breaker.settings());
  }

  /** Needs the breaker's lock. */
  void enter(String reason, boolean routine) {
    String text = reason + "; next probe in " + Durations.text(waitNanos);
    breaker.enter(this, new Transition(breaker.state(), state, text, 0, 0, routine));
  }

  private long waitUnder(BreakerSettings settings) {
    Duration fixed = settings.waitDurationInOpenState;
    if (fixed == null) {
      return autoWaitNanos;
    }
    if (!settings.enableExponentialBackoff) {
      return fixed.toNanos();
    }
    double growth = Math.pow(settings.exponentialBackoffMultiplier, (double) outage.failedRounds);
    long longest = settings.exponentialMaxWaitDurationInOpenState.toNanos();
    return Math.min((long) (fixed.toNanos() * growth), longest);
  }

  @Override
  long nanosUntilProbe() {
    return Math.max(0, waitNanos - (breaker.clock.nanoTime() - since));
  }

  @Override
  @Nullable Ticket admit(boolean asProbe) {
    if (nanosUntilProbe() > 0) {
      return null;
    }
    halfOpen();
    return breaker.phase().admit(asProbe);
  }

  @Override
  void tick() {
    if (breaker.settings().automaticTransitionFromOpenToHalfOpenEnabled && nanosUntilProbe() == 0) {
      halfOpen();
    }
  }

  @Override
  Outage outage() {
    return outage;
  }

  @Override
  Tally tally() {
    return cause;
  }

  @Override
  void trip(String reason) {}

  @Override
  void reconfigured(BreakerSettings previous) {
    waitNanos = waitUnder(breaker.settings());
  }

  private void halfOpen() {
    synchronized (breaker) {
      if (breaker.isIn(this)) {
        HalfOpen.enter(breaker, outage, since + waitNanos);
      }
    }
  }
}

package dev.resilience.agent.policy.breaker;

import dev.resilience.rules.BreakerSettings;
import org.jspecify.annotations.Nullable;

/**
 * One phase of a breaker in a state. A phase that has been left is never entered again, so tickets
 * that point to it cannot touch a later one.
 */
abstract class Phase {
  final CircuitBreaker breaker;
  final State state;
  final long since;

  Phase(CircuitBreaker breaker, State state, long since) {
    this.breaker = breaker;
    this.state = state;
    this.since = since;
  }

  /** Returns null to reject the call. */
  abstract @Nullable Ticket admit(boolean asProbe);

  abstract void tick();

  long nanosUntilProbe() {
    return 0;
  }

  long nanosToFollowProbe() {
    return 0;
  }

  static boolean isAuto(BreakerSettings settings) {
    return settings.waitDurationInOpenState == null;
  }

  /** Returns null while the breaker is closed. */
  @Nullable Outage outage() {
    return null;
  }

  // The methods below need the breaker's lock.

  abstract Tally tally();

  abstract void trip(String reason);

  /** The breaker has just taken new settings in place of these. */
  abstract void reconfigured(BreakerSettings previous);
}

package dev.resilience.agent.guard;

import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Transition;
import dev.resilience.agent.policy.shed.RampUp;
import dev.resilience.agent.runtime.Clock;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.rules.BreakerSettings;
import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/** How one guard's target is brought back: by a health check, and then by a growing share. */
public final class Recovery {
  private final RampUp rampUp;

  /** The ramp-up that the breaker asked for when it last closed. */
  private volatile long autoRampUpNanos;

  /** A health check that is only a path, on the server that the last failed call went to. */
  private volatile @Nullable String checkOnLastServer;

  /** Set when the check cannot tell, so that a mistake in it never keeps a breaker open. */
  private volatile boolean probedByUsers;

  Recovery(Clock clock) {
    rampUp = new RampUp(clock);
  }

  void onTransition(Transition transition) {
    if (transition.to == State.CLOSED) {
      autoRampUpNanos = transition.rampUpNanos;
      rampUp.start();
      probedByUsers = false;
    } else {
      rampUp.stop();
    }
  }

  public boolean isRampingUp() {
    return rampUp.isUnderWay();
  }

  /**
   * The share of calls to admit, from 0 to 1. A rule's own {@code rampUp} overrules the breaker.
   */
  public double admittedShare(Plan plan) {
    BreakerSettings settings = plan.rule.circuitBreaker;
    return rampUp.admitted(
        settings == null
            ? 0
            : settings.rampUp == null ? autoRampUpNanos : Environment.nanos(settings.rampUp));
  }

  public void failedAt(@Nullable String address) {
    checkOnLastServer = address;
  }

  /** What to probe in place of users' calls; null if those are the probes. */
  public @Nullable URI healthCheck(Plan plan) {
    URI check = plan.healthCheck;
    String known = checkOnLastServer;
    if (check == null || probedByUsers) {
      return null;
    }
    try {
      return check.isAbsolute() ? check : known == null ? null : new URI(known);
    } catch (URISyntaxException oddHost) {
      return null;
    }
  }

  /** Until the breaker has closed. */
  public void leaveProbingToUsers() {
    probedByUsers = true;
  }
}

package dev.resilience.agent.guard;

import dev.resilience.agent.policy.Clock;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Transition;
import dev.resilience.agent.policy.shed.RampUp;
import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/** How one guard's target is brought back: by a health check, and then by a growing share. */
public final class Recovery {
  final RampUp rampUp;

  /** Where the last failed HTTP call went, for a health check that is only a path. */
  private volatile @Nullable String origin;

  /** Set when the check cannot tell, so that a mistake in it never keeps a breaker open. */
  private volatile boolean probedByUsers;

  Recovery(Clock clock) {
    rampUp = new RampUp(clock);
  }

  void onTransition(Transition transition) {
    if (transition.to == State.CLOSED) {
      rampUp.start();
      probedByUsers = false;
    } else {
      rampUp.stop();
    }
  }

  void failedAt(@Nullable String schemeAndTarget) {
    origin = schemeAndTarget;
  }

  /** What to probe in place of users' calls; null if those are the probes. */
  public @Nullable URI healthCheck(Plan plan) {
    URI check = plan.healthCheck;
    String known = origin;
    if (check == null || probedByUsers) {
      return null;
    }
    try {
      return check.isAbsolute() ? check : known == null ? null : new URI(known + check);
    } catch (URISyntaxException oddHost) {
      return null;
    }
  }

  /** Until the breaker has closed. */
  public void leaveProbingToUsers() {
    probedByUsers = true;
  }
}

package dev.resilience.agent.clients;

import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.weave.Site;

/**
 * A library's method that passes no guard, but that the calls inside it must know of. It always
 * runs, and its outcome is never replaced.
 */
public abstract class EnclosingWork extends Stoppable {
  public final ResilienceCall enter(Site site) {
    return Calls.get().marked(site.rulebook.environment, this);
  }

  @Override
  public final WhenStopped whenStopped() {
    return WhenStopped.KEEP_OUTCOME;
  }

  @Override
  public final WhenLate whenLate() {
    return WhenLate.RUN;
  }
}

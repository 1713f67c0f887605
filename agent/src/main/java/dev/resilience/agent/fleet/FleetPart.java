package dev.resilience.agent.fleet;

import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.runtime.Part;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.rules.FleetSettings;
import dev.resilience.rules.RulesFile;
import org.jspecify.annotations.Nullable;

/** Runs the leasing for as long as the rules name a Redis server. */
public final class FleetPart implements Part {
  private final Rulebook rulebook;
  private @Nullable Leasing leasing;

  public FleetPart(Rulebook rulebook) {
    this.rulebook = rulebook;
  }

  @Override
  public void configure(RulesFile rules) {
    FleetSettings settings = rules.fleet;
    boolean hasShares = leasing != null;
    if (leasing != null && (settings == null || !leasing.uses(settings))) {
      close();
    }
    if (leasing == null && settings != null) {
      Leasing started = new Leasing(rulebook, settings);
      if (!hasShares) {
        started.assumeSavedSize();
      }
      Threads.start(Threads.lasting("fleet", started));
      leasing = started;
    }
  }

  @Override
  public void close() {
    if (leasing != null) {
      leasing.stop();
      leasing = null;
    }
  }
}

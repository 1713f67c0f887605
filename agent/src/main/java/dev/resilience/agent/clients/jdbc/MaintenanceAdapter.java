package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import org.jspecify.annotations.Nullable;

/** Marks a pool's own work: rejecting its test query would cost it a good connection. */
final class MaintenanceAdapter implements Adapter {
  private final Environment environment;

  MaintenanceAdapter(Site site) {
    this.environment = site.rulebook.environment;
  }

  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public ResilienceCall enter(@Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    return Calls.get().marked(environment, Unguarded.MAINTENANCE);
  }
}

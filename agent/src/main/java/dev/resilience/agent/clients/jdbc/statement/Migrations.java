package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import org.jspecify.annotations.Nullable;

/**
 * Marks the thread on which Flyway or Liquibase runs a migration. Stopping any of its statements
 * would leave the schema half changed, and the tool would refuse to start the next time.
 */
public final class Migrations implements InstanceAdapter {
  private static final ThreadLocal<Boolean> RUNS = new ThreadLocal<>();

  /** Spares the statements of most applications a look at their thread. */
  private static volatile boolean anyHasRun;

  static boolean runHere() {
    return anyHasRun && RUNS.get() != null;
  }

  @Override
  public @Nullable ResilienceCall on(Object tool, @Nullable Object[] arguments) {
    if (runHere()) {
      return null;
    }
    anyHasRun = true;
    RUNS.set(true);
    return new OnExit(null, (result, thrown) -> RUNS.remove());
  }
}

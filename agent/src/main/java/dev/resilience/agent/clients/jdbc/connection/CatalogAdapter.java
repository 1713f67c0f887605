package dev.resilience.agent.clients.jdbc.connection;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.weave.Adapter;
import org.jspecify.annotations.Nullable;

/**
 * Notes that a driver is looking up its catalog or schema, which some do with a query. Druid and
 * DBCP ask for them as they prepare a statement. That statement may be a rollback or an unlock, so
 * the query must not be rejected.
 */
public final class CatalogAdapter implements Adapter {
  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    Session session = Session.ifPhysical(receiver);
    if (session == null) {
      return null;
    }
    session.looksUpCatalog = true;
    return new OnExit(null, (result, thrown) -> session.looksUpCatalog = false);
  }
}

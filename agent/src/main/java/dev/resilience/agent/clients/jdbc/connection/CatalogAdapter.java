package dev.resilience.agent.clients.jdbc.connection;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.jdbc.session.Session;
import org.jspecify.annotations.Nullable;

/**
 * Notes that a driver is looking up its catalog or schema, which some do with a query. Druid and
 * DBCP ask for them as they prepare a statement. That statement may be a rollback or an unlock, so
 * the query must not be rejected.
 */
public final class CatalogAdapter implements InstanceAdapter {

  @Override
  public @Nullable ResilienceCall on(Object receiver, @Nullable Object[] arguments) {
    Session session = Session.ifPhysical(receiver);
    if (session == null) {
      return null;
    }
    session.looksUpCatalog = true;
    return new OnExit(null, (result, thrown) -> session.looksUpCatalog = false);
  }
}

package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.Collections;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Guards {@code DataSource.getConnection}. */
final class DataSourceAdapter implements Adapter {
  private static final ApiNames NAMES =
      new ApiNames(Collections.singletonList("javax.sql.DataSource"), "getConnection");

  private final Site site;

  DataSourceAdapter(Site site) {
    this.site = site;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    if (!(receiver instanceof DataSource) || arguments == null || stack.isInOwnCall()) {
      return null;
    }
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    Source outerSource = outer instanceof Connecting ? ((Connecting) outer).source : null;
    if (outer != null && (outerSource == null || outerSource.statesItsUrl)) {
      return null;
    }
    Source source = Source.of(receiver);
    if (source == outerSource || source.delegates) {
      return null;
    }
    if (outerSource != null) {
      outerSource.delegates = true;
    }
    return new Connecting(site, source.database(), source, true).enter(NAMES, receiver, arguments);
  }
}

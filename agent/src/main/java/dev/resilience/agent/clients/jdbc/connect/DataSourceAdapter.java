package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Site;
import java.util.Collections;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Guards {@code DataSource.getConnection}. */
public final class DataSourceAdapter implements InstanceAdapter {
  private static final ApiNames NAMES =
      new ApiNames(Collections.singletonList("javax.sql.DataSource"), "getConnection");

  private final Site site;

  public DataSourceAdapter(Site site) {
    this.site = site;
  }

  @Override
  public @Nullable ResilienceCall on(Object receiver, @Nullable Object[] arguments) {
    CallStack stack = CallStack.current();
    if (!(receiver instanceof DataSource) || stack.isInOwnCall()) {
      return null;
    }
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    KnownDataSource outerSource = outer instanceof Connecting ? ((Connecting) outer).source : null;
    if (outer != null && (outerSource == null || outerSource.statesItsUrl)) {
      return null;
    }
    KnownDataSource source = KnownDataSource.of(receiver);
    if (source == outerSource || source.delegates) {
      return null;
    }
    if (outerSource != null) {
      outerSource.delegates = true;
    }
    return new Connecting(site, source.database(), source, true).enter(NAMES, receiver, arguments);
  }
}

package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.jdbc.connect.DataSourceAdapter;
import dev.resilience.agent.clients.jdbc.connect.DriverAdapter;
import dev.resilience.agent.clients.jdbc.connect.Failover;
import dev.resilience.agent.clients.jdbc.connect.Loans;
import dev.resilience.agent.clients.jdbc.connect.OriginAdapter;
import dev.resilience.agent.clients.jdbc.connect.PoolMaintenance;
import dev.resilience.agent.clients.jdbc.connect.PoolWait;
import dev.resilience.agent.clients.jdbc.connection.CatalogAdapter;
import dev.resilience.agent.clients.jdbc.connection.ConnectionAdapter;
import dev.resilience.agent.clients.jdbc.connection.ConnectionUseAdapter;
import dev.resilience.agent.clients.jdbc.connection.ReplacingAdapter;
import dev.resilience.agent.clients.jdbc.connection.XaAdapter;
import dev.resilience.agent.clients.jdbc.session.PhysicalConnections;
import dev.resilience.agent.clients.jdbc.statement.FetchAdapter;
import dev.resilience.agent.clients.jdbc.statement.LayerAdapter;
import dev.resilience.agent.clients.jdbc.statement.Migrations;
import dev.resilience.agent.clients.jdbc.statement.OtherWorkAdapter;
import dev.resilience.agent.clients.jdbc.statement.PostgresErrorAdapter;
import dev.resilience.agent.clients.jdbc.statement.StatementAdapter;
import dev.resilience.agent.clients.jdbc.statement.StatementLife;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;

/**
 * Makes each of JDBC's adapters. It is an enum because linking a lambda for each would lengthen the
 * start, and it loads an adapter only when that is first used.
 */
enum JdbcAdapter implements Adapter.Factory {
  DRIVER,
  DATA_SOURCE,
  ORIGIN,
  LOAN,
  TRANSACTION_END,
  CONNECTION_USE,
  CATALOG,
  PHYSICAL_MARKER,
  REPLACEMENT,
  XA_BRANCH,
  XA_LINK,
  STATEMENT_LIFE,
  EXECUTION,
  LAYER,
  FETCH,
  OTHER_WORK,
  POOL_MAINTENANCE,
  POOL_WAIT,
  FAILOVER,
  MIGRATION,
  POSTGRES_ERROR;

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    switch (this) {
      case DRIVER:
        return new DriverAdapter(site);
      case DATA_SOURCE:
        return new DataSourceAdapter(site);
      case ORIGIN:
        return new OriginAdapter();
      case LOAN:
        return new Loans();
      case TRANSACTION_END:
        return new ConnectionAdapter(site);
      case CONNECTION_USE:
        return new ConnectionUseAdapter(site);
      case CATALOG:
        return new CatalogAdapter();
      case PHYSICAL_MARKER:
        return new PhysicalConnections();
      case REPLACEMENT:
        return new ReplacingAdapter(site, null);
      case XA_BRANCH:
        return new XaAdapter(site);
      case XA_LINK:
        return XaAdapter.linking();
      case STATEMENT_LIFE:
        return StatementLife.at(site);
      case EXECUTION:
        return new StatementAdapter(site);
      case LAYER:
        return new LayerAdapter();
      case FETCH:
        return new FetchAdapter(site);
      case OTHER_WORK:
        return new OtherWorkAdapter(site);
      case POOL_MAINTENANCE:
        return PoolMaintenance.at(site);
      case POOL_WAIT:
        return new PoolWait();
      case MIGRATION:
        return new Migrations();
      case POSTGRES_ERROR:
        return new PostgresErrorAdapter();
      case FAILOVER:
        return new Failover(site);
    }
    throw new AssertionError(this);
  }
}

package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.jdbc.OtherWorkAdapter.Effect;
import dev.resilience.agent.clients.jdbc.connection.SeenSoFar;
import dev.resilience.agent.clients.transactions.Implementations;
import dev.resilience.agent.protocols.transactions.TransactionFollowing;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * The pointcuts that JDBC rules need. Making them loads nothing of java.sql, which may be absent.
 */
public final class Jdbc implements Client {
  /** A method that times out is best stopped by cancelling the statement that it is blocked in. */
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return TransactionFollowing.isNeeded(rules)
        || rules.stopsMethods
        || !rules.of(Kinds.JDBC).isEmpty();
  }

  @Override
  public List<String> foldersToInitialize(ActiveRules rules) {
    return rules.of(Kinds.JDBC).isEmpty()
        ? Collections.emptyList()
        : Arrays.asList("clients/jdbc", "protocols/sql");
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    boolean retries = false;
    boolean stops = rules.stopsMethods;
    for (ActiveRule active : rules.of(Kinds.JDBC)) {
      retries |= active.rule.retry != null;
      stops |= active.stopsCalls();
    }
    List<Pointcut> all = new ArrayList<>();
    // A connection that has been replaced needs its substitute under any later rules too.
    all.add(new JdbcPointcut(retries, stops || SeenSoFar.replaceableConnectionClosed()));
    all.add(poolMaintenance());
    all.add(otherWork());
    if (stops) {
      all.add(failover());
    }
    return all;
  }

  static boolean hasIdleTimeout(ActiveRules rules) {
    for (int i = 0; i < rules.of(Kinds.JDBC).size(); i++) {
      if (rules.of(Kinds.JDBC).get(i).rule.idleTimeout != null) {
        return true;
      }
    }
    return false;
  }

  /** Where a transaction gets work, or is ended, without a statement or a connection's methods. */
  private static Pointcut otherWork() {
    Adapter.Factory links = site -> XaAdapter.linking();
    String xid = "(Ljavax/transaction/xa/Xid;";
    String[] lobWrites = {
      "setBytes", "setString", "setBinaryStream", "setAsciiStream", "setCharacterStream", "truncate"
    };
    return new Implementations("transactions")
        .foundBy(xid + "Z)V", "getXAResource")
        .add(
            "javax.transaction.xa.XAResource",
            site -> new XaAdapter(site),
            "start" + xid + "I)",
            "end" + xid + "I)",
            "prepare" + xid + ")",
            "commit" + xid + "Z)",
            "rollback" + xid + ")",
            "forget" + xid + ")")
        .add("javax.sql.XAConnection", links, "getConnection()", "getXAResource()")
        .add("javax.sql.PooledConnection", links, "getConnection()")
        .add("java.sql.Blob", Effect.WRITES, lobWrites)
        .add("java.sql.Clob", Effect.WRITES, lobWrites)
        .add("org.postgresql.copy.CopyManager", Effect.WRITES, "copyIn", "copyOut", "copyDual")
        .add(
            "org.postgresql.fastpath.Fastpath",
            Effect.CALLS_FUNCTION,
            "fastpath(Ljava/lang/String;[Lorg/postgresql/fastpath/FastpathArg;)")
        .add("com.microsoft.sqlserver.jdbc.SQLServerBulkCopy", Effect.WRITES, "writeToServer");
  }

  private static Pointcut failover() {
    Adapter.Factory skipsSearch = site -> Failover.skippingSearch();
    Adapter.Factory refusesSearch = site -> Failover.refusingSearch();
    Adapter.Factory refusesHost = site -> Failover.refusingHost();
    NamedMethods methods = new NamedMethods("a driver's failover");
    for (String mysql : new String[] {"com.mysql.cj.jdbc.ha.", "com.mysql.jdbc."}) {
      methods
          .add(mysql + "FailoverConnectionProxy", skipsSearch, "pickNewConnection")
          .add(mysql + "LoadBalancedConnectionProxy", skipsSearch, "pickNewConnection")
          .add(mysql + "LoadBalancedConnectionProxy", refusesHost, "createConnectionForHost")
          .add(mysql + "MultiHostConnectionProxy", refusesHost, "createConnectionForHost");
    }
    String mariaDb = "org.mariadb.jdbc.client.impl.";
    return methods
        .add(mariaDb + "MultiPrimaryClient", refusesSearch, "reConnect")
        .add(mariaDb + "MultiPrimaryReplicaClient", refusesSearch, "reConnect")
        .add(mariaDb + "ConnectionHelper", refusesHost, "connectSocket");
  }

  /** Where pools open, test, reset and close their connections. */
  private static Pointcut poolMaintenance() {
    Adapter.Factory adapter = site -> new MaintenanceAdapter(site);
    String[] dbcp = {
      "makeObject",
      "validateObject",
      "validateConnection",
      "activateObject",
      "passivateObject",
      "destroyObject"
    };
    return new NamedMethods("a pool's maintenance")
        .add(
            "com.zaxxer.hikari.pool.PoolBase",
            adapter,
            "newConnection",
            "isConnectionDead",
            "isConnectionAlive",
            "resetConnectionState",
            "quietlyCloseConnection")
        .add("org.apache.commons.dbcp.PoolableConnectionFactory", adapter, dbcp)
        .add("org.apache.commons.dbcp2.PoolableConnectionFactory", adapter, dbcp)
        .add("org.apache.tomcat.dbcp.dbcp.PoolableConnectionFactory", adapter, dbcp)
        .add("org.apache.tomcat.dbcp.dbcp2.PoolableConnectionFactory", adapter, dbcp)
        .add(
            "com.alibaba.druid.pool.DruidAbstractDataSource",
            adapter,
            "createPhysicalConnection",
            "validateConnection",
            "testConnectionInternal")
        .add("io.agroal.pool.ConnectionFactory", adapter, "createConnection")
        .add("org.apache.tomcat.jdbc.pool.PooledConnection", adapter, "connect", "disconnect")
        .add(
            "org.apache.tomcat.jdbc.pool.PooledConnection",
            site -> DeadConnections.inTomcat(site),
            "validate(ILjava/lang/String;)")
        .add("com.zaxxer.hikari.pool.HikariPool", site -> DeadConnections.inHikari(site), "recycle")
        .add(
            "com.mchange.v2.c3p0.impl.C3P0PooledConnectionPool$1PooledConnectionResourcePoolManager",
            adapter,
            "acquireResource",
            "refurbishResourceOnCheckout",
            "refurbishResourceOnCheckin",
            "refurbishIdleResource",
            "destroyResource")
        .add("com.mchange.v2.c3p0.impl.NewPooledConnection", adapter, "handleThrowable");
  }
}

package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.ActiveRule;
import dev.resilience.agent.guard.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import java.util.Arrays;
import java.util.List;

/** The pointcuts that JDBC rules need. */
public final class Jdbc {
  private Jdbc() {}

  public static List<Pointcut> pointcuts(ActiveRules rules) {
    boolean retries = false;
    boolean stopsFetches = rules.stopsMethods;
    for (ActiveRule active : rules.jdbc) {
      retries |= active.rule.retry != null;
      stopsFetches |= active.rule.idleTimeout != null;
    }
    return Arrays.asList(new JdbcPointcut(retries, stopsFetches), poolMaintenance());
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

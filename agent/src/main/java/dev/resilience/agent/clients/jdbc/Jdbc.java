package dev.resilience.agent.clients.jdbc;

import static dev.resilience.agent.clients.jdbc.JdbcAdapter.FAILOVER;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.OTHER_WORK;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.POOL_MAINTENANCE;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.XA_BRANCH;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.XA_LINK;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.Implementations;
import dev.resilience.agent.clients.jdbc.session.Replacement;
import dev.resilience.agent.protocols.transactions.TransactionFollowing;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.List;

/**
 * The pointcuts that JDBC rules need. Making them loads nothing of java.sql, which may be absent.
 */
public final class Jdbc implements Client {
  /** A method that times out is best stopped by cancelling the statement that it is blocked in. */
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return TransactionFollowing.isNeeded(rules) || rules.mayActOn(Kinds.JDBC);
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
    all.add(new JdbcPointcut(retries, stops || Replacement.wasAnyDue()));
    all.add(poolMaintenance());
    all.add(otherWork());
    all.add(
        new NamedMethods("migrations")
            .add("org.flywaydb.core.Flyway", JdbcAdapter.MIGRATION, "migrate", "undo")
            .add("com.googlecode.flyway.core.Flyway", JdbcAdapter.MIGRATION, "migrate")
            .add("liquibase.changelog.ChangeSet", JdbcAdapter.MIGRATION, "execute", "rollback"));
    all.add(
        new NamedMethods("PostgreSQL's errors")
            .add(
                "org.postgresql.core.v3.QueryExecutorImpl",
                JdbcAdapter.POSTGRES_ERROR,
                "receiveErrorResponse"));
    if (stops) {
      all.add(failover());
      all.add(
          new NamedMethods("the wait on a pool")
              .add(
                  "oracle.ucp.common.UniversalConnectionPoolImpl",
                  JdbcAdapter.POOL_WAIT,
                  "isStillOkayToBorrow(J)"));
    }
    return all;
  }

  /** Where a transaction gets work, or is ended, without a statement or a connection's methods. */
  private static Pointcut otherWork() {
    String xid = "(Ljavax/transaction/xa/Xid;";
    String[] lobWrites = {
      "setBytes", "setString", "setBinaryStream", "setAsciiStream", "setCharacterStream", "truncate"
    };
    return new Implementations("transactions")
        .foundBy(xid + "Z)V", "getXAResource")
        .add(
            "javax.transaction.xa.XAResource",
            XA_BRANCH,
            "start" + xid + "I)",
            "end" + xid + "I)",
            "prepare" + xid + ")",
            "commit" + xid + "Z)",
            "rollback" + xid + ")",
            "forget" + xid + ")")
        .add("javax.sql.XAConnection", XA_LINK, "getConnection()", "getXAResource()")
        .add("javax.sql.PooledConnection", XA_LINK, "getConnection()")
        .add("java.sql.Blob", OTHER_WORK, lobWrites)
        .add("java.sql.Clob", OTHER_WORK, lobWrites)
        .add("org.postgresql.copy.CopyManager", OTHER_WORK, "copyIn", "copyOut", "copyDual")
        .add(
            "org.postgresql.fastpath.Fastpath",
            OTHER_WORK,
            "fastpath(Ljava/lang/String;[Lorg/postgresql/fastpath/FastpathArg;)")
        .add("com.microsoft.sqlserver.jdbc.SQLServerBulkCopy", OTHER_WORK, "writeToServer");
  }

  private static Pointcut failover() {
    NamedMethods methods = new NamedMethods("a driver's failover");
    for (String mysql : new String[] {"com.mysql.cj.jdbc.ha.", "com.mysql.jdbc."}) {
      methods
          .add(mysql + "FailoverConnectionProxy", FAILOVER, "pickNewConnection")
          .add(mysql + "LoadBalancedConnectionProxy", FAILOVER, "pickNewConnection")
          .add(mysql + "LoadBalancedConnectionProxy", FAILOVER, "createConnectionForHost")
          .add(mysql + "MultiHostConnectionProxy", FAILOVER, "createConnectionForHost");
    }
    String mariaDb = "org.mariadb.jdbc.client.impl.";
    return methods
        // Older versions of SQL Server's driver try again until their own login timeout.
        .add("com.microsoft.sqlserver.jdbc.SQLServerConnection", FAILOVER, "connectHelper")
        .add(mariaDb + "MultiPrimaryClient", FAILOVER, "reConnect")
        .add(mariaDb + "MultiPrimaryReplicaClient", FAILOVER, "reConnect")
        .add(mariaDb + "ConnectionHelper", FAILOVER, "connectSocket");
  }

  /** Where pools open, test, reset and close their connections. */
  private static Pointcut poolMaintenance() {
    String tomcat = "org.apache.tomcat.jdbc.pool.PooledConnection";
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
            POOL_MAINTENANCE,
            "newConnection",
            "isConnectionDead",
            "isConnectionAlive",
            "resetConnectionState",
            "quietlyCloseConnection")
        .add("org.apache.commons.dbcp.PoolableConnectionFactory", POOL_MAINTENANCE, dbcp)
        .add("org.apache.commons.dbcp2.PoolableConnectionFactory", POOL_MAINTENANCE, dbcp)
        .add("org.apache.tomcat.dbcp.dbcp.PoolableConnectionFactory", POOL_MAINTENANCE, dbcp)
        .add("org.apache.tomcat.dbcp.dbcp2.PoolableConnectionFactory", POOL_MAINTENANCE, dbcp)
        .add(
            "com.alibaba.druid.pool.DruidAbstractDataSource",
            POOL_MAINTENANCE,
            "createPhysicalConnection",
            "validateConnection",
            "testConnectionInternal")
        .add("io.agroal.pool.ConnectionFactory", POOL_MAINTENANCE, "createConnection")
        .add(tomcat, POOL_MAINTENANCE, "connect", "disconnect", "validate(ILjava/lang/String;)")
        .add("com.zaxxer.hikari.pool.HikariPool", POOL_MAINTENANCE, "recycle")
        .add(
            "com.mchange.v2.c3p0.impl.C3P0PooledConnectionPool$1PooledConnectionResourcePoolManager",
            POOL_MAINTENANCE,
            "acquireResource",
            "refurbishResourceOnCheckout",
            "refurbishResourceOnCheckin",
            "refurbishIdleResource",
            "destroyResource")
        .add("com.mchange.v2.c3p0.impl.NewPooledConnection", POOL_MAINTENANCE, "handleThrowable");
  }
}

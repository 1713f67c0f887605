package dev.resilience.agent.protocols.sql;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.weave.Fields;
import java.util.Locale;

/**
 * Recognizes a pool's way of saying that it had no connection to lend. JDBC has no state for it.
 */
final class ExhaustedPools {
  private static final String UCP_EXCEPTION = "oracle.ucp.UniversalConnectionPoolException";

  /**
   * Each row is a part of the name of the class that makes the exception, the exception's class,
   * and a part of its message in lower case. An empty part fits anything.
   */
  private static final String[][] SIGNS = {
    {"com.zaxxer.hikari.", "java.sql.SQLTransientConnectionException", ""},
    {"ObjectPool", "java.util.NoSuchElementException", ""}, // DBCP, through Commons Pool.
    {"", "PoolExhaustedException", ""}, // Tomcat and Atomikos.
    {"", "com.mchange.v2.resourcepool.ResourcePoolException", ""},
    {"", "com.mchange.v2.resourcepool.TimeoutException", ""},
    {"io.agroal.pool.", "java.sql.SQLException", "acquisition timeout"},
    {"", "com.alibaba.druid.pool.GetConnectionTimeoutException", ""},
    {"com.alibaba.druid.pool.", "java.sql.SQLException", "maxwaitthreadcount"},
    {"", "oracle.ucp.NoAvailableConnectionsException", ""},
    {"", UCP_EXCEPTION, "45064"}, // All connections are in use.
    {"", UCP_EXCEPTION, "45067"}, // None could be opened in time.
    {"", UCP_EXCEPTION, "45069"}, // The pool is empty.
    {"org.jboss.jca.", "ResourceException", "ij000655"},
    {"org.mariadb.jdbc.pool.", "java.sql.SQLException", "no connection available"},
  };

  private ExhaustedPools() {}

  static boolean threw(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      String origin = DriverCodes.origin(cause);
      for (String[] sign : SIGNS) {
        if (origin.contains(sign[0])
            && Causes.isA(cause, sign[1])
            && textOf(cause).contains(sign[2])) {
          return true;
        }
      }
    }
    return false;
  }

  /** UCP translates its messages, so its code stands in for them. */
  private static String textOf(Throwable thrown) {
    Object text =
        Causes.isA(thrown, UCP_EXCEPTION)
            ? Fields.get(thrown, "getErrorCode")
            : thrown.getMessage();
    return String.valueOf(text).toLowerCase(Locale.ROOT);
  }
}

package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.jdbc.ConnectionAdapter.Action;
import dev.resilience.agent.clients.jdbc.connection.PhysicalConnections;
import dev.resilience.agent.weave.Adapter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The table of {@code java.sql.Connection}'s methods, with the adapters that each one gets. */
final class ConnectionMethods {
  private static final Map<String, Action> ENDINGS = new HashMap<>();

  /** These may reach the server in some driver. */
  private static final Set<String> USES =
      signatures(
          "setSavepoint() setSavepoint($) setReadOnly(Z) setCatalog($) setSchema($) setHoldability(I)"
              + " setTransactionIsolation(I) setTypeMap(Ljava/util/Map;) setClientInfo($$)"
              + " setClientInfo(Ljava/util/Properties;)"
              + " setNetworkTimeout(Ljava/util/concurrent/Executor;I) isReadOnly() getCatalog()"
              + " getSchema() getTransactionIsolation() getWarnings() prepareStatement($)"
              + " prepareStatement($I) prepareStatement($II) prepareStatement($III)"
              + " prepareStatement($[I) prepareStatement($[$) prepareCall($) prepareCall($II)"
              + " prepareCall($III)");

  private static final Set<String> OTHERS =
      signatures(
          "createStatement() createStatement(II) createStatement(III) nativeSQL($) getAutoCommit()"
              + " isClosed() getMetaData() clearWarnings() getTypeMap() getHoldability() createClob()"
              + " createBlob() createNClob() createSQLXML() getClientInfo() getClientInfo($)"
              + " createArrayOf($[Ljava/lang/Object;) createStruct($[Ljava/lang/Object;)"
              + " getNetworkTimeout() unwrap(Ljava/lang/Class;) isWrapperFor(Ljava/lang/Class;)");

  /** These packages hold no physical connections, so the start is spared weaving them fully. */
  private static final String[] POOLS = {
    "com.zaxxer.hikari.", ".dbcp", "com.mchange.", "com.alibaba.druid.", "io.agroal."
  };

  static {
    ENDINGS.put("commit()", Action.COMMIT);
    ENDINGS.put("rollback()", Action.ROLLBACK);
    ENDINGS.put("rollback(Ljava/sql/Savepoint;)", Action.ROLLBACK_TO_SAVEPOINT);
    ENDINGS.put("releaseSavepoint(Ljava/sql/Savepoint;)", Action.RELEASE_SAVEPOINT);
    ENDINGS.put("setAutoCommit(Z)", Action.SET_AUTO_COMMIT);
    ENDINGS.put("close()", Action.CLOSE);
    ENDINGS.put("abort(Ljava/util/concurrent/Executor;)", Action.ABORT);
    ENDINGS.put("isValid(I)", Action.TEST);
  }

  private ConnectionMethods() {}

  /** Reads signatures with a space between each two, in which $ stands for a string. */
  private static Set<String> signatures(String all) {
    return new HashSet<>(Arrays.asList(all.replace("$", "Ljava/lang/String;").split(" ", -1)));
  }

  /** Adds the adapters of one method, with the outermost first. */
  static void addAdapters(
      String className, String signature, boolean stopsCalls, List<Adapter.Factory> adapters) {
    Action ending = ENDINGS.get(signature);
    boolean isUse = USES.contains(signature);
    if (ending == null && !isUse && !OTHERS.contains(signature)) {
      return;
    }
    boolean mayBePhysical = !isOfPool(className);
    if (stopsCalls && mayBePhysical) {
      adapters.add(site -> new ReplacingAdapter(site));
    }
    if (ending != null) {
      adapters.add(site -> new ConnectionAdapter(site, ending));
    } else if (signature.equals(PhysicalConnections.MARKER_METHOD)) {
      adapters.add(site -> PhysicalConnections.marker());
    } else if (isUse && mayBePhysical && (stopsCalls || signature.startsWith("set"))) {
      adapters.add(site -> new ConnectionUseAdapter(site));
    }
  }

  private static boolean isOfPool(String className) {
    for (String pool : POOLS) {
      if (className.contains(pool)) {
        return true;
      }
    }
    return false;
  }
}

package dev.resilience.agent.clients.jdbc;

import static dev.resilience.agent.clients.jdbc.JdbcAdapter.CATALOG;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.CONNECTION_USE;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.DATA_SOURCE;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.DRIVER;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.EXECUTION;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.FETCH;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.LAYER;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.LOAN;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.ORIGIN;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.OTHER_WORK;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.PHYSICAL_MARKER;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.REPLACEMENT;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.STATEMENT_LIFE;
import static dev.resilience.agent.clients.jdbc.JdbcAdapter.TRANSACTION_END;

import dev.resilience.agent.weave.MethodShape;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The table of JDBC's own methods, with the adapters that each one gets. A method is a signature,
 * in which $ stands for a string, or a name for all its overloads. Earlier rows are the outer
 * advice.
 */
final class JdbcMethods {
  /** The interfaces of JDBC, of which the three kinds of statement count as one. */
  enum Api {
    STATEMENT,
    CONNECTION,
    RESULT_SET,
    DATA_SOURCE,
    DRIVER
  }

  private static final String ENDINGS =
      "commit() rollback() rollback(Ljava/sql/Savepoint;) setAutoCommit(Z) close() isValid(I)"
          + " releaseSavepoint(Ljava/sql/Savepoint;) abort(Ljava/util/concurrent/Executor;)";
  private static final String SETTERS =
      "setSavepoint() setSavepoint($) setReadOnly(Z) setCatalog($) setSchema($) setHoldability(I)"
          + " setTransactionIsolation(I) setTypeMap(Ljava/util/Map;) setClientInfo($$)"
          + " setClientInfo(Ljava/util/Properties;)"
          + " setNetworkTimeout(Ljava/util/concurrent/Executor;I)";

  /** These may reach the server in some driver, as the setters may. */
  private static final String REMOTE =
      "isReadOnly() getCatalog() getSchema() getTransactionIsolation() getWarnings()"
          + " prepareStatement($) prepareStatement($I) prepareStatement($II) prepareStatement($III)"
          + " prepareStatement($[I) prepareStatement($[$) prepareCall($) prepareCall($II)"
          + " prepareCall($III)";

  private static final String LOCAL =
      "createStatement() createStatement(II) createStatement(III) nativeSQL($) getAutoCommit()"
          + " isClosed() getMetaData() clearWarnings() getTypeMap() getHoldability() createClob()"
          + " createBlob() createNClob() createSQLXML() getClientInfo() getClientInfo($)"
          + " createArrayOf($[Ljava/lang/Object;) createStruct($[Ljava/lang/Object;)"
          + " getNetworkTimeout() unwrap(Ljava/lang/Class;) isWrapperFor(Ljava/lang/Class;)";
  private static final String EXECUTIONS =
      "execute() execute($) execute($I) execute($[I) execute($[$) executeQuery() executeQuery($)"
          + " executeUpdate() executeUpdate($) executeUpdate($I) executeUpdate($[I)"
          + " executeUpdate($[$) executeLargeUpdate() executeLargeUpdate($) executeLargeUpdate($I)"
          + " executeLargeUpdate($[I) executeLargeUpdate($[$) executeBatch() executeLargeBatch()";
  private static final String STREAM_SETTERS =
      "setObject setAsciiStream setBinaryStream setCharacterStream setNCharacterStream"
          + " setUnicodeStream setBlob setClob setNClob setSQLXML";

  private final Map<Api, Map<String, List<JdbcAdapter>>> adapters = new HashMap<>();

  JdbcMethods(boolean retries, boolean stopsCalls) {
    add(Api.DRIVER, "connect($Ljava/util/Properties;)", DRIVER, ORIGIN);
    add(Api.DATA_SOURCE, "getConnection() getConnection($$)", DATA_SOURCE, ORIGIN);
    add(Api.CONNECTION, "close() abort(Ljava/util/concurrent/Executor;)", LOAN);
    if (stopsCalls) {
      add(Api.CONNECTION, String.join(" ", ENDINGS, SETTERS, REMOTE, LOCAL), REPLACEMENT);
      add(Api.CONNECTION, REMOTE, CONNECTION_USE);
    }
    add(Api.CONNECTION, SETTERS, CONNECTION_USE);
    add(Api.CONNECTION, "getCatalog() getSchema()", CATALOG);
    add(Api.CONNECTION, ENDINGS, TRANSACTION_END);
    add(Api.CONNECTION, "getHoldability()", PHYSICAL_MARKER);
    add(Api.CONNECTION, "createStatement prepareStatement prepareCall", STATEMENT_LIFE);
    add(Api.STATEMENT, EXECUTIONS, EXECUTION, LAYER);
    add(Api.STATEMENT, "addBatch() addBatch($) clearBatch() cancel() close()", STATEMENT_LIFE);
    add(Api.RESULT_SET, "next()", FETCH);
    add(Api.RESULT_SET, "insertRow() updateRow() deleteRow()", OTHER_WORK);
    if (retries) {
      add(Api.STATEMENT, STREAM_SETTERS, STATEMENT_LIFE);
    }
    if (stopsCalls) {
      add(Api.STATEMENT, "close() getMoreResults", OTHER_WORK);
      add(Api.RESULT_SET, "close()", OTHER_WORK);
    }
  }

  private void add(Api api, String methods, JdbcAdapter... added) {
    adapters.putIfAbsent(api, new HashMap<>());
    Map<String, List<JdbcAdapter>> byMethod = Objects.requireNonNull(adapters.get(api));
    for (String method : methods.replace("$", "Ljava/lang/String;").split(" ", -1)) {
      byMethod.putIfAbsent(method, new ArrayList<>(2));
      Collections.addAll(byMethod.get(method), added);
    }
  }

  /** Returns a new list, with the outermost adapter first. */
  List<JdbcAdapter> adaptersOf(Api api, MethodShape method) {
    List<JdbcAdapter> found = new ArrayList<>(0);
    if (Modifier.isPublic(method.access) && !Modifier.isStatic(method.access)) {
      Map<String, List<JdbcAdapter>> byMethod = Objects.requireNonNull(adapters.get(api));
      found.addAll(byMethod.getOrDefault(method.signature(), Collections.emptyList()));
      found.addAll(byMethod.getOrDefault(method.name, Collections.emptyList()));
    }
    return found;
  }
}

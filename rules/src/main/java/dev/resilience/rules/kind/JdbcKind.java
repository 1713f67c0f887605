package dev.resilience.rules.kind;

import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.WhenKeys;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Describes {@code jdbc} rules. The default port is the driver's, which {@link JdbcUrl} knows. */
final class JdbcKind extends Kind<JdbcPattern> {
  JdbcKind() {
    super("jdbc", NO_PORT, "a JDBC pattern", "Selects databases, as in db.internal:5432/orders.");
    takes(PolicyKeys.IDLE_TIMEOUT, WhenKeys.SQL);
  }

  @Override
  public JdbcPattern parse(String text) {
    return JdbcPattern.parse(text);
  }

  @Override
  boolean isPattern(String target) {
    return target.matches(Address.HOST_AND_PORT + "/[\\w.:-]+");
  }

  @Override
  public void check(Rule rule, Report report) {
    if (rule.bulkhead != null && rule.bulkhead.threadPool != null) {
      report
          .at(PolicyKeys.BULKHEAD)
          .error(
              "a JDBC call cannot move to a thread pool, since its connection and transaction belong to the caller's thread; use 'maxConcurrentCalls' with 'maxThreadPoolSize: false'");
    }
  }

  @Override
  List<String> clientMethodsOf(String className) {
    switch (className) {
      case "java.sql.Statement":
      case "java.sql.PreparedStatement":
      case "java.sql.CallableStatement":
        return Arrays.asList(
            "execute",
            "executeQuery",
            "executeUpdate",
            "executeBatch",
            "executeLargeUpdate",
            "executeLargeBatch");
      case "javax.sql.DataSource":
      case "java.sql.DriverManager":
        return Arrays.asList("getConnection");
      case "java.sql.Driver":
        return Arrays.asList("connect");
      default:
        return Collections.emptyList();
    }
  }
}

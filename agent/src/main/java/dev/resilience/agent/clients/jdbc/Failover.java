package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.guard.drive.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;

/**
 * Keeps a driver with several hosts from looking for another on behalf of a call that has run out
 * of time. Such a driver takes a stop for its server's failure, and would try again for half a
 * minute, or send the statement a second time. It finds a new host when its connection is next
 * used.
 */
final class Failover {
  private Failover() {}

  static Pointcut pointcut() {
    Adapter.Factory skipped =
        site -> (proxy, arguments) -> isLate() ? Skipped.returning(null) : null;
    Adapter.Factory refused =
        site ->
            (proxy, arguments) ->
                isLate()
                    ? Skipped.throwing(
                        SqlFailures.timeout(
                            "resilience: stopped the call: its timeout passed before the driver had a host",
                            null))
                    : null;
    NamedMethods methods = new NamedMethods("a driver's failover");
    for (String mysql : new String[] {"com.mysql.cj.jdbc.ha.", "com.mysql.jdbc."}) {
      methods
          .add(mysql + "FailoverConnectionProxy", skipped, "pickNewConnection")
          .add(mysql + "LoadBalancedConnectionProxy", skipped, "pickNewConnection")
          .add(mysql + "LoadBalancedConnectionProxy", refused, "createConnectionForHost")
          .add(mysql + "MultiHostConnectionProxy", refused, "createConnectionForHost");
    }
    return methods.add("org.mariadb.jdbc.client.impl.ConnectionHelper", refused, "connectSocket");
  }

  private static boolean isLate() {
    CallStack stack = CallStack.current();
    return stack.isLate() && stack.enclosing(JdbcWork.class) != null;
  }
}

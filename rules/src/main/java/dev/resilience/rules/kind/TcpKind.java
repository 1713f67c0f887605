package dev.resilience.rules.kind;

import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.PolicyKeys;

/** Describes {@code tcp} rules, for which each connect of a blocking socket is a call. */
final class TcpKind extends ServerKind {
  TcpKind() {
    super(
        "tcp",
        NO_PORT,
        "a TCP pattern",
        "Selects blocking sockets outside other kinds of call, as in mainframe.internal:3270.");
    takes(PolicyKeys.IDLE_TIMEOUT);
    refuses("nothing can stand in for a connection", PolicyKeys.FALLBACK);
    refuses("a failed connect closes its socket; retry the method that opens it", PolicyKeys.RETRY);
  }

  @Override
  public void check(Rule rule, Report report) {
    for (CallPattern pattern : rule.selector.patterns) {
      boolean isExact = pattern.exactName() != null && pattern.toString().matches(".*:\\d+");
      if (rule.idleTimeout != null && !isExact) {
        report
            .at(PolicyKeys.IDLE_TIMEOUT)
            .error(
                "'idleTimeout' needs an exact host and port, since some healthy protocols wait for as long as they like");
        break;
      }
    }
  }
}

package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Transaction;
import dev.resilience.agent.weave.Site;

/**
 * Follows Spring LDAP's transactions, of which the server knows nothing. Spring makes each change
 * at once, moves old entries to temporary names, and commits or rolls back with further requests.
 * It undoes only the changes that it saw succeed, and swallows the failures of a rollback. So each
 * of these steps is a {@link WholeChange}.
 */
final class SpringTransactions {
  /** Spring binds a transaction to its thread. */
  private static final ThreadLocal<Transaction> OPEN = new ThreadLocal<>();

  private SpringTransactions() {}

  static boolean isUnderWayHere() {
    return OPEN.get() != null;
  }

  static InstanceAdapter changing(Site site) {
    return (manager, arguments) -> {
      Transaction open = OPEN.get();
      if (open == null) {
        CallStack stack = CallStack.current();
        open = stack.beginTransaction(stack.hold());
        OPEN.set(open);
      }
      open.changed();
      return WholeChange.begin(site);
    };
  }

  static InstanceAdapter ending(Site site) {
    return (manager, arguments) -> new OnExit(WholeChange.begin(site), (result, thrown) -> end());
  }

  private static void end() {
    Transaction open = OPEN.get();
    OPEN.remove();
    if (open != null) {
      open.end();
    }
  }
}

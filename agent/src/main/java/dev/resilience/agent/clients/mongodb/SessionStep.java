package dev.resilience.agent.clients.mongodb;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Transaction;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.WeakIdentityMap;
import org.jspecify.annotations.Nullable;

/**
 * Reports a session's transactions, so that a method which took part in its caller's gets no retry
 * and no fallback. Each command counts as a change, since a read that fails ends a transaction too.
 */
enum SessionStep implements InstanceAdapter {
  SENDS,
  /** Closing a session aborts its transaction through the same method. */
  ENDS_TRANSACTION;

  private static final WeakIdentityMap<Object, Transaction> OPEN = new WeakIdentityMap<>();

  @Override
  public @Nullable ResilienceCall on(Object session, @Nullable Object[] arguments) {
    if (this == ENDS_TRANSACTION) {
      return new OnExit(null, (result, thrown) -> end(session));
    }
    if (Fields.is(session, "hasActiveTransaction")) {
      Transaction open = OPEN.get(session);
      if (open == null) {
        CallStack stack = CallStack.current();
        open = OPEN.putIfAbsent(session, stack.beginTransaction(stack.hold()));
      }
      open.changed();
    }
    return null;
  }

  private static void end(Object session) {
    Transaction open = OPEN.get(session);
    if (open != null) {
      OPEN.remove(session);
      open.end();
    }
  }
}

package dev.resilience.agent.clients.transactions;

import dev.resilience.agent.protocols.transactions.GlobalTransaction;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Transaction;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.WeakIdentityMap;
import org.jspecify.annotations.Nullable;

/**
 * Follows the transactions of one JMS session, Kafka producer or RabbitMQ channel, one after the
 * other. Several threads may share a producer or a channel, so this object's monitor guards it.
 */
final class BrokerTransactions {
  /** Has only the transacted sessions, producers and channels, and what the sessions have made. */
  private static final WeakIdentityMap<Object, BrokerTransactions> TRANSACTED =
      new WeakIdentityMap<>();

  /** Whether it is a JMS session, and has never been seen to end a transaction of its own. */
  private volatile boolean mayBeXa;

  private @Nullable Transaction open;

  private BrokerTransactions(boolean mayBeXa) {
    this.mayBeXa = mayBeXa;
  }

  private static @Nullable BrokerTransactions of(Object owner) {
    return TRANSACTED.isEmpty() ? null : TRANSACTED.get(owner);
  }

  static BrokerTransactions follow(Object owner, boolean mayBeXa) {
    return TRANSACTED.putIfAbsent(owner, new BrokerTransactions(mayBeXa));
  }

  /** Is called when a JMS session has made a producer or a consumer. */
  static void made(Object session, Object made) {
    if (of(session) != null || Boolean.TRUE.equals(Fields.get(session, "getTransacted"))) {
      TRANSACTED.putIfAbsent(made, follow(session, true));
    }
  }

  static void changed(Object owner) {
    BrokerTransactions own = of(owner);
    GlobalTransaction global = GlobalTransaction.current();
    if (global != null) {
      GlobalTransaction.workStartsHere();
      global.reported.changed();
    }
    // An XA session calls itself transacted too, but nobody ever calls its commit.
    if (own != null && (global == null || !own.mayBeXa)) {
      own.current().changed();
    }
  }

  /** Is called after a commit, a rollback or a close. */
  static void settled(Object owner) {
    BrokerTransactions own = of(owner);
    if (own != null) {
      own.end();
    }
  }

  private synchronized Transaction current() {
    if (open == null) {
      open = CallStack.current().beginTransaction(null);
    }
    return open;
  }

  private synchronized void end() {
    mayBeXa = false;
    if (open != null) {
      open.failed(); // An attempt that ends its caller's transaction cannot do so a second time.
      open.end();
      open = null;
    }
  }
}

package dev.resilience.agent.clients.transactions;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.Afterwards;
import dev.resilience.agent.protocols.transactions.GlobalTransaction;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Transaction;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Objects;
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

  private static @Nullable BrokerTransactions of(@Nullable Object owner) {
    return owner == null || TRANSACTED.isEmpty() ? null : TRANSACTED.get(owner);
  }

  private static BrokerTransactions follow(@Nullable Object owner, boolean mayBeXa) {
    return TRANSACTED.putIfAbsent(Objects.requireNonNull(owner), new BrokerTransactions(mayBeXa));
  }

  /** For the method that begins a transaction, or after which all work is in transactions. */
  static Adapter enabling() {
    return (owner, arguments) ->
        new Afterwards(
            null,
            (result, thrown) -> {
              if (thrown == null) {
                follow(owner, false);
              }
            });
  }

  /** For the methods with which a JMS session makes a producer or a consumer. */
  static Adapter making(Class<?> sessionType) throws ReflectiveOperationException {
    MethodHandle getTransacted =
        Access.lookup()
            .findVirtual(sessionType, "getTransacted", MethodType.methodType(boolean.class));
    return (session, arguments) ->
        new Afterwards(
            null,
            (made, thrown) -> {
              if (made != null && hasOwnTransactions(session, getTransacted)) {
                TRANSACTED.putIfAbsent(made, follow(session, true));
              }
            });
  }

  private static boolean hasOwnTransactions(@Nullable Object session, MethodHandle getTransacted) {
    try {
      return of(session) != null || (boolean) getTransacted.invoke(session);
    } catch (Throwable closed) {
      return false;
    }
  }

  /** For the methods that send or acknowledge. */
  static Adapter sending() {
    return (owner, arguments) -> {
      changed(owner);
      return null;
    };
  }

  /** For the methods that return a message, which the commit takes from its queue for good. */
  static Adapter receiving() {
    return (owner, arguments) ->
        new Afterwards(
            null,
            (message, thrown) -> {
              if (message != null) {
                changed(owner);
              }
            });
  }

  private static void changed(@Nullable Object owner) {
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

  /** For commit, rollback and close. */
  static Adapter ending() {
    return (owner, arguments) -> {
      BrokerTransactions own = of(owner);
      return own == null ? null : new Afterwards(null, (result, thrown) -> own.end());
    };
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

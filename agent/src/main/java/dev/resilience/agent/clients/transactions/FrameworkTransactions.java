package dev.resilience.agent.clients.transactions;

import dev.resilience.agent.clients.Afterwards;
import dev.resilience.agent.protocols.transactions.OpenOnThread;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Transaction;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Follows the transactions of Spring, JTA and JPA, for what no connection shows: a mark for
 * rollback, and a change that an ORM has not sent yet. Each goes to the thread's latest
 * transaction.
 */
final class FrameworkTransactions {
  private static final ThreadLocal<OpenOnThread<Transaction>> ON_THREAD =
      ThreadLocal.withInitial(OpenOnThread::new);

  /** What a transaction is known by between its beginning and its end. */
  enum KnownBy {
    /** The object whose methods begin and end it. */
    RECEIVER,
    /** The first argument of those methods. */
    ARGUMENT;

    Object of(@Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
      Object key = this == ARGUMENT && arguments != null ? arguments[0] : receiver;
      return new WeakIdentityMap.Identity(Objects.requireNonNull(key != null ? key : receiver));
    }
  }

  private FrameworkTransactions() {}

  static Adapter beginning(KnownBy key) {
    return (receiver, arguments) ->
        new Afterwards(
            null,
            (result, thrown) -> {
              Object known = key.of(receiver, arguments);
              // A subclass calls its superclass with the same argument, for the same transaction.
              if (thrown == null
                  && (key == KnownBy.RECEIVER || ON_THREAD.get().get(known) == null)) {
                // The connections tell what the thread holds, so this transaction takes no hold.
                ON_THREAD.get().add(known, CallStack.current().beginTransaction(null));
              }
            });
  }

  static Adapter ending(KnownBy key) {
    return (receiver, arguments) ->
        new Afterwards(
            null,
            (result, thrown) -> {
              Transaction ended = ON_THREAD.get().remove(key.of(receiver, arguments));
              if (ended != null) {
                ended.end();
              }
            });
  }

  static Adapter markingForRollback() {
    return (receiver, arguments) -> {
      Transaction own = ON_THREAD.get().get(KnownBy.RECEIVER.of(receiver, null));
      Transaction marked = own != null ? own : ON_THREAD.get().latest();
      if (marked != null) {
        marked.failed();
      } else {
        CallStack.current().failUnknownTransaction();
      }
      return null;
    };
  }

  static Adapter changingEntities() {
    return (receiver, arguments) -> {
      Transaction latest = ON_THREAD.get().latest();
      if (latest != null) {
        latest.changed();
      } else {
        CallStack.current()
            .failUnknownTransaction(); // The change waits for a transaction that is not the
        // attempt's.
      }
      return null;
    };
  }
}

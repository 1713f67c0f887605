package dev.resilience.agent.clients.transactions;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.protocols.transactions.OpenOnThread;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Transaction;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap.Identity;
import org.jspecify.annotations.Nullable;

/**
 * What a method does to a transaction of Spring, JTA or JPA. These show what no connection does: a
 * mark for rollback, and a change that an ORM has not sent yet. Each goes to the thread's latest
 * transaction.
 */
enum FrameworkStep implements Adapter.Factory, InstanceAdapter {
  BEGINS,
  ENDS,
  /** The transaction is known by the method's first argument, and not by its receiver. */
  BEGINS_ARGUMENT,
  ENDS_ARGUMENT,
  MARKS,
  CHANGES,
  /** It is static, and registers its argument to run as the transaction ends. */
  REGISTERS;

  private static final ThreadLocal<OpenOnThread<Transaction>> ON_THREAD =
      ThreadLocal.withInitial(OpenOnThread::new);

  @Override
  public Adapter create(Site site) {
    return this;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) throws Throwable {
    if (this == REGISTERS && arguments != null && mayWrite(arguments[0])) {
      report(ON_THREAD.get().latest());
    }
    return InstanceAdapter.super.enter(receiver, arguments);
  }

  /** Spring and MyBatis register their own for reads too, only to release what they have opened. */
  private static boolean mayWrite(@Nullable Object synchronization) {
    String name = synchronization == null ? "" : synchronization.getClass().getName();
    return name.startsWith("org.springframework.transaction.event.")
        || !(name.startsWith("org.springframework.") || name.startsWith("org.mybatis."));
  }

  @Override
  public @Nullable ResilienceCall on(Object receiver, @Nullable Object[] arguments) {
    OpenOnThread<Transaction> open = ON_THREAD.get();
    if (this == MARKS || this == CHANGES) {
      Transaction own = this == MARKS ? open.get(new Identity(receiver)) : null;
      report(own != null ? own : open.latest());
      return null;
    }
    Object argument = this == BEGINS || this == ENDS ? null : arguments[0];
    Object key = new Identity(argument != null ? argument : receiver);
    return new OnExit(
        null,
        (result, thrown) -> {
          if (this == ENDS || this == ENDS_ARGUMENT) {
            end(open.remove(key));
          } else if (thrown == null) {
            begin(open, key);
          }
        });
  }

  private void begin(OpenOnThread<Transaction> open, Object key) {
    // A subclass calls its superclass with the same argument, for the same transaction.
    if (this == BEGINS || open.get(key) == null) {
      // The connections tell what the thread holds, so this transaction takes no hold.
      open.add(key, CallStack.current().beginTransaction(null));
    }
  }

  private static void end(@Nullable Transaction transaction) {
    if (transaction != null) {
      transaction.end();
    }
  }

  private void report(@Nullable Transaction transaction) {
    if (transaction == null) {
      // The mark or the change is for a transaction that is not the attempt's own.
      CallStack.current().failUnknownTransaction();
    } else if (this == MARKS) {
      transaction.failed();
    } else {
      transaction.changed();
    }
  }
}

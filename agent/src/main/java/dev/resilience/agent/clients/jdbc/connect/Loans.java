package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Hold;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/** Tells the guards that a thread holds a pooled connection, from its borrowing to its close. */
public final class Loans implements InstanceAdapter {
  private static final WeakIdentityMap<Object, Loan> BY_HANDLE = new WeakIdentityMap<>();

  private static final class Loan {
    final Hold hold = CallStack.current().hold();
    final Session session;

    Loan(Session session) {
      this.session = session;
    }
  }

  static void lent(Connection handle, Session session) {
    // The close of a physical connection gives nothing back, and that of this proxy is not woven.
    if (session.physical() == handle
        || (handle instanceof Proxy && Privileged.loaderOf(handle.getClass()) == null)) {
      return;
    }
    Loan loan = new Loan(session);
    if (BY_HANDLE.putIfAbsent(handle, loan) != loan) {
      returned(handle); // The pool has lent a handle again that it got back in some other way.
      BY_HANDLE.putIfAbsent(handle, loan);
    }
  }

  /** Is called as a handle is closed. */
  @Override
  public @Nullable ResilienceCall on(Object handle, @Nullable Object[] arguments) {
    if (!BY_HANDLE.isEmpty()) {
      returned(handle);
    }
    return null;
  }

  private static void returned(Object handle) {
    Loan loan = BY_HANDLE.get(handle);
    if (loan != null) {
      BY_HANDLE.remove(handle);
      loan.hold.release();
      Session session = loan.session;
      // A method's timeout may have closed the socket in a call that no adapter watches.
      if (CallStack.current().deadline() != Environment.NEVER) {
        session.noteIfClosedByStop();
      }
      session.transaction().handleClosed();
    }
  }
}

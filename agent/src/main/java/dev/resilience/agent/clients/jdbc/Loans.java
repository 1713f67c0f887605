package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.clients.jdbc.connection.Session;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Hold;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.lang.reflect.Proxy;
import java.sql.Connection;

/** Tells the guards that a thread holds a pooled connection, from its borrowing to its close. */
final class Loans {
  private static final WeakIdentityMap<Object, Loan> BY_HANDLE = new WeakIdentityMap<>();

  private static final class Loan {
    final Hold hold = CallStack.current().hold();
    final Session session;

    Loan(Session session) {
      this.session = session;
    }
  }

  private Loans() {}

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

  /** The adapter for the {@code close} of a handle. */
  static Adapter closing() {
    return (handle, arguments) -> {
      if (handle != null && !BY_HANDLE.isEmpty()) {
        returned(handle);
      }
      return null;
    };
  }

  private static void returned(Object handle) {
    Loan loan = BY_HANDLE.get(handle);
    if (loan != null) {
      BY_HANDLE.remove(handle);
      loan.hold.release();
      Session session = loan.session;
      // A method's timeout may have closed the socket in a call that no adapter watches.
      if (CallStack.current().deadline() != Environment.NEVER && session.isClosed()) {
        session.transaction().abort();
        session.replacement.afterStop();
      }
      session.transaction().handleClosed();
    }
  }
}

package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Rulebook;
import dev.resilience.agent.guard.drive.CallStack;
import dev.resilience.agent.guard.drive.Calls;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/** Follows the end of transactions, at every layer, and lets nothing reject it. */
final class ConnectionAdapter implements Adapter {
  private final Rulebook rulebook;
  private final String method;

  ConnectionAdapter(Site site) {
    this.rulebook = site.rulebook;
    this.method = site.method.signature();
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    if (!(receiver instanceof Connection) || arguments == null) {
      return null;
    }
    Session session = Session.ifKnown((Connection) receiver);
    boolean commits =
        method.equals("commit()")
            || Boolean.TRUE.equals(arguments.length == 0 ? null : arguments[0]);
    ResilienceCall token = null;
    if (CallStack.current().enclosing(JdbcWork.class) == null) {
      boolean tests = method.equals("isValid(I)"); // It has a time limit of its own.
      Unguarded work = tests ? Unguarded.MAINTENANCE : Unguarded.CLEAN_UP;
      Guard guard = tests || session == null ? null : session.guard(rulebook.current());
      token = Calls.afterwards(guard, work);
      token = token != null ? token : Calls.marked(rulebook.environment, work);
    }
    boolean ends = commits || method.equals("rollback()") || method.equals("close()");
    if (session == null || !ends) {
      return token;
    }
    return new Afterwards(
        token,
        (result, thrown) -> {
          if (method.equals("setAutoCommit(Z)")) {
            session.starting(true); // Where it was on already, this ends nothing that SQL began.
          } else if (thrown == null || method.equals("close()")) {
            session.ended();
          }
        });
  }
}

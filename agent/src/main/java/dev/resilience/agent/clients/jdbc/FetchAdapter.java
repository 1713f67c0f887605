package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.Afterwards;
import dev.resilience.agent.clients.jdbc.connection.Session;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.sql.ResultSet;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Bounds the wait for the next row, and reports a fetch that fails to its transaction. */
final class FetchAdapter implements Adapter {
  private final RulebookView rulebook;

  FetchAdapter(Site site) {
    this.rulebook = site.rulebook;
  }

  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    if (!(receiver instanceof ResultSet) || stack.isInOwnCall()) {
      return null;
    }
    ResultSet rows = (ResultSet) receiver;
    ResilienceCall grant = LockGrants.ifAwaited(rows);
    if (grant != null) {
      return grant;
    }
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    if (outer != null) {
      return outer instanceof Unguarded && stack.deadline() != Environment.NEVER
          ? new LayerAdapter.Layer(outer)
          : null;
    }
    ActiveRules rules = rulebook.current();
    boolean timed = stack.deadline() != Environment.NEVER || Jdbc.hasIdleTimeout(rules);
    ResilienceCall token = timed ? timed(rows, rules) : null;
    boolean isInAttempt = token == null && stack.enclosing(Stoppable.class) != null;
    return isInAttempt ? new Afterwards(null, (row, thrown) -> noteFailure(rows, thrown)) : token;
  }

  private static @Nullable ResilienceCall timed(ResultSet rows, ActiveRules rules) {
    Statement statement = Sessions.statementOf(rows);
    Session session = statement == null ? null : Sessions.of(statement);
    if (statement == null || session == null) {
      return null;
    }
    Cancel cancel = new Cancel(statement, session);
    ResilienceCall token =
        Calls.get().afterwards(session.guard(rules), Unguarded.fetch(session, cancel));
    if (token == null) {
      return null;
    }
    return new Afterwards(
        token,
        (row, thrown) -> {
          cancel.settle();
          if (thrown != null) {
            FailedWork.note(session, thrown, cancel.wasSent(), false);
          } else if (cancel.wasSent()) {
            cancel.noteIfClosed();
          }
        });
  }

  private static void noteFailure(ResultSet rows, @Nullable Throwable thrown) {
    Session session = thrown == null ? null : Sessions.of(rows);
    if (thrown != null && session != null) {
      FailedWork.note(session, thrown, false, false);
    }
  }
}

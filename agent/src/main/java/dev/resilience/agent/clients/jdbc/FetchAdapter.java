package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.Rulebook;
import dev.resilience.agent.guard.drive.CallStack;
import dev.resilience.agent.guard.drive.Calls;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Bounds the wait for the next row. */
final class FetchAdapter implements Adapter {
  private final Rulebook rulebook;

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
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    if (outer != null) {
      return outer instanceof Unguarded ? BelowThePool.of(stack, outer) : null;
    }
    try {
      Statement statement = ((ResultSet) receiver).getStatement();
      Connection connection = statement == null ? null : statement.getConnection();
      if (statement == null || connection == null) {
        return null;
      }
      Session session = Session.of(connection);
      Cancel cancel = new Cancel(statement, connection, session);
      ResilienceCall token =
          Calls.afterwards(session.guard(rulebook.current()), Unguarded.fetch(cancel));
      return token == null ? null : new Afterwards(token, (row, thrown) -> cancel.settle());
    } catch (SQLException | UnsupportedOperationException closedOrDetached) {
      return null;
    }
  }
}

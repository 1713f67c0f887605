package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.drive.CallStack;
import dev.resilience.agent.guard.drive.Calls;
import dev.resilience.agent.weave.Adapter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Bounds the wait for the next row. */
final class FetchAdapter implements Adapter {
  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    if (!(receiver instanceof ResultSet)
        || stack.isInOwnCall()
        || stack.enclosing(JdbcWork.class) != null) {
      return null;
    }
    try {
      Statement statement = ((ResultSet) receiver).getStatement();
      Connection connection = statement == null ? null : statement.getConnection();
      if (statement == null || connection == null) {
        return null;
      }
      Session session = Session.ifKnown(connection);
      return Calls.afterwards(session == null ? null : session.guard(), Unguarded.fetch(statement));
    } catch (SQLException | UnsupportedOperationException closedOrDetached) {
      return null;
    }
  }
}

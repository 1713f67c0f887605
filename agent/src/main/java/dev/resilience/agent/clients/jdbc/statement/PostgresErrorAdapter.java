package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.spi.CallStack;
import org.jspecify.annotations.Nullable;

/**
 * Is told of each error from a PostgreSQL server. Any error aborts the transaction, also one in a
 * call that no other adapter watches, such as {@code getMetaData} or {@code isLast}.
 */
public final class PostgresErrorAdapter implements InstanceAdapter {
  @Override
  public @Nullable ResilienceCall on(Object executor, @Nullable Object[] arguments) {
    CallStack stack = CallStack.current();
    Session session = Session.ofQueryExecutor(executor);
    if (session != null && !stack.isInOwnCall() && stack.enclosing(JdbcWork.class) == null) {
      session.transaction().decided();
    }
    return null;
  }
}

package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.weave.Adapter;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Watches each layer of a statement from inside the guard, and so sees the driver's exception
 * before a pool does. MariaDB and H2 answer a cancel with an {@code SQLTimeoutException}, on which
 * HikariCP up to 6.0 closes a sound connection, so that the application could not even roll back.
 */
public final class LayerAdapter implements Adapter {
  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object statement, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    // Up to Java 22, testing one class for several interfaces in turn writes to shared memory.
    Stoppable top = stack.enclosing(Stoppable.class);
    JdbcWork work = top instanceof Execution ? (Execution) top : stack.enclosing(JdbcWork.class);
    if (!(work instanceof Execution) || !(statement instanceof Statement) || stack.isInOwnCall()) {
      return null;
    }
    try {
      ((Execution) work).reached((Statement) statement);
    } catch (SQLException closed) {
      // The statement is about to say so itself.
    }
    return new Layer(work);
  }

  /** The token of one layer of a statement or a result set. */
  static final class Layer extends ResilienceCall {
    private final JdbcWork work;

    Layer(JdbcWork work) {
      this.work = work;
    }

    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments)
        throws SQLException {
      if (thrown == null && work instanceof Execution) {
        ((Execution) work).returned();
      }
      if (!(thrown instanceof SQLException)) {
        return KEEP;
      }
      SQLException answer = (SQLException) thrown;
      if (work instanceof Execution) {
        ((Execution) work).failedIn(answer);
      }
      if (work.wasCancelledByTimeout() && tellsOfTimeout(answer)) {
        throw new SQLException(
            answer.getMessage(), answer.getSQLState(), answer.getErrorCode(), answer);
      }
      return KEEP;
    }

    /**
     * A batch's exception has those of its statements after it, and HikariCP reads the first ten.
     */
    private static boolean tellsOfTimeout(SQLException answer) {
      SQLException each = answer;
      for (int read = 0; each != null && read < 10; read++, each = each.getNextException()) {
        if (each instanceof SQLTimeoutException) {
          return true;
        }
      }
      return false;
    }
  }
}

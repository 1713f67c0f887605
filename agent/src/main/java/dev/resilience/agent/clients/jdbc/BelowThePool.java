package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.drive.CallStack;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A token for the layers under a pool's wrapper, which see the driver's exception before the guard
 * does. MariaDB and H2 answer a cancel with an {@code SQLTimeoutException}, on which HikariCP up to
 * 6.0 closes a sound connection, so that the application could not even roll back.
 */
final class BelowThePool extends ResilienceCall {
  private final JdbcWork work;

  private BelowThePool(JdbcWork work) {
    this.work = work;
  }

  static @Nullable ResilienceCall of(CallStack stack, JdbcWork work) {
    return stack.deadline() == Environment.NEVER ? null : new BelowThePool(work);
  }

  @Override
  public Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws SQLException {
    if (thrown instanceof SQLTimeoutException && work.wasCancelledByTimeout()) {
      SQLException answer = (SQLException) thrown;
      throw new SQLException(
          answer.getMessage(), answer.getSQLState(), answer.getErrorCode(), answer);
    }
    return KEEP;
  }
}

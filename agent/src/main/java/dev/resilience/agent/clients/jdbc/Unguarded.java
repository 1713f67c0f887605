package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.Stoppable;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** JDBC work that passes no guard, and is never interrupted. */
final class Unguarded extends Stoppable implements JdbcWork {
  /** A pool's own business, or a driver's. */
  static final Unguarded MAINTENANCE = new Unguarded(WhenLate.RUN, null);

  /** Commit, rollback and close. */
  static final Unguarded CLEAN_UP = new Unguarded(WhenLate.GRACE, null);

  private final WhenLate whenLate;
  private final @Nullable Statement statement;

  private Unguarded(WhenLate whenLate, @Nullable Statement statement) {
    this.whenLate = whenLate;
    this.statement = statement;
  }

  static Unguarded fetch(Statement statement) {
    return new Unguarded(WhenLate.REFUSE, statement);
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return SqlFailures.timeout(message, cause);
  }

  /** A pool knows what to do with its driver's exceptions, and may not declare ours. */
  @Override
  public boolean keepsOutcome() {
    return whenLate == WhenLate.RUN;
  }

  @Override
  public @Nullable Runnable abort() {
    return statement == null ? null : Execution.cancelling(statement);
  }

  @Override
  public boolean mayInterrupt() {
    return false;
  }

  @Override
  public boolean resultSurvivesStop() {
    return true;
  }

  @Override
  public WhenLate whenLate() {
    return whenLate;
  }
}

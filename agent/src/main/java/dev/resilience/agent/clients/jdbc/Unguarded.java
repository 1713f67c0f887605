package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.Stoppable;
import org.jspecify.annotations.Nullable;

/** JDBC work that passes no guard. */
final class Unguarded extends Stoppable implements JdbcWork {
  /** A pool's own business, or a driver's. */
  static final Unguarded MAINTENANCE = new Unguarded(WhenLate.RUN, null);

  /** Commit, rollback and close. */
  static final Unguarded CLEAN_UP = new Unguarded(WhenLate.GRACE, null);

  /** A pool opens a connection with a driver that waits for a thread of its own to do so. */
  static final Unguarded AWAITING_LOGIN = new Unguarded(WhenLate.RUN, null);

  private final WhenLate whenLate;
  private final @Nullable Cancel cancel;

  private Unguarded(WhenLate whenLate, @Nullable Cancel cancel) {
    this.whenLate = whenLate;
    this.cancel = cancel;
  }

  static Unguarded fetch(Cancel cancel) {
    return new Unguarded(WhenLate.REFUSE, cancel);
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
    return cancel;
  }

  @Override
  public boolean wasCancelledByTimeout() {
    return cancel != null && cancel.wasSent();
  }

  @Override
  public long abortGraceNanos() {
    return Cancel.GRACE_NANOS;
  }

  @Override
  public boolean mayInterrupt() {
    return this == AWAITING_LOGIN;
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

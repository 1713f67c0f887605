package dev.resilience.agent.clients.jdbc.work;

import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.protocols.sql.SqlFailures;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Stoppable;
import org.jspecify.annotations.Nullable;

/** JDBC work that passes no guard. */
public class Unguarded extends Stoppable implements JdbcWork {
  /** What a pool or a driver does for its own ends, such as testing a connection. */
  public static final Unguarded MAINTENANCE = new Unguarded(WhenLate.RUN, null, null, true);

  /** A pool opens a connection with a driver that waits for a thread of its own to do so. */
  public static final Unguarded AWAITING_LOGIN = new Unguarded(WhenLate.RUN, null, null);

  private final WhenLate whenLate;
  private final @Nullable Session session;
  private final @Nullable Cancel cancel;
  private final boolean isMaintenance;

  public Unguarded(WhenLate whenLate, @Nullable Session session, @Nullable Cancel cancel) {
    this(whenLate, session, cancel, false);
  }

  private Unguarded(
      WhenLate whenLate,
      @Nullable Session session,
      @Nullable Cancel cancel,
      boolean isMaintenance) {
    this.isMaintenance = isMaintenance;
    this.whenLate = whenLate;
    this.session = session;
    this.cancel = cancel;
  }

  /**
   * The token that keeps an outer timeout from closing the socket of a connection that has to stay
   * open. Null if there is no such danger.
   */
  public static @Nullable ResilienceCall keepingOpen(
      Environment environment, CallStack stack, Session session) {
    return stack.deadline() != Environment.NEVER && !session.mayBeClosedByStop()
        ? Calls.get().marked(environment, new Unguarded(WhenLate.RUN, session, null))
        : null;
  }

  /**
   * Is a pool's test of a connection whose work has just failed. After a cancel the deadline has
   * passed, and stopping the test at once would close the connection that the cancel has saved.
   */
  public static Unguarded testAfterFailure(@Nullable JdbcWork failed, @Nullable Session session) {
    boolean wasCancelled = failed != null && failed.wasCancelledByTimeout();
    return new Unguarded(wasCancelled ? WhenLate.GRACE : WhenLate.RUN, session, null, true);
  }

  @Override
  public boolean isMaintenance() {
    return isMaintenance;
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return SqlFailures.timeout(message, cause);
  }

  /** A pool knows what to do with its driver's exceptions, and may not declare ours. */
  @Override
  public WhenStopped whenStopped() {
    return whenLate == WhenLate.RUN || isMaintenance
        ? WhenStopped.KEEP_OUTCOME
        : WhenStopped.KEEP_RESULT;
  }

  @Override
  public @Nullable Abort abort() {
    return cancel;
  }

  @Override
  public boolean wasCancelledByTimeout() {
    return cancel != null && cancel.wasSent();
  }

  @Override
  public boolean runsOn(Session other) {
    return cancel != null && session == other;
  }

  @Override
  public StoppedBy stoppedBy() {
    if (this == AWAITING_LOGIN) {
      return StoppedBy.SOCKET_OR_INTERRUPT;
    }
    return session != null && !session.mayBeClosedByStop() ? StoppedBy.NOTHING : StoppedBy.SOCKET;
  }

  @Override
  public WhenLate whenLate() {
    return whenLate;
  }
}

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
  public static final Unguarded MAINTENANCE = new Unguarded(WhenLate.RUN, null, null);

  /** A pool opens a connection with a driver that waits for a thread of its own to do so. */
  public static final Unguarded AWAITING_LOGIN = new Unguarded(WhenLate.RUN, null, null);

  private final WhenLate whenLate;
  private final @Nullable Session session;
  private final @Nullable Cancel cancel;

  public Unguarded(WhenLate whenLate, @Nullable Session session, @Nullable Cancel cancel) {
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

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return SqlFailures.timeout(message, cause);
  }

  /** A pool knows what to do with its driver's exceptions, and may not declare ours. */
  @Override
  public WhenStopped whenStopped() {
    return whenLate == WhenLate.RUN ? WhenStopped.KEEP_OUTCOME : WhenStopped.KEEP_RESULT;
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

package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.Afterwards;
import dev.resilience.agent.clients.jdbc.connection.SeenSoFar;
import dev.resilience.agent.clients.jdbc.connection.Session;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows the work that reaches a server without {@code execute*}: a changed row of a result set, a
 * large object, COPY and bulk copy. No guard admits it, but it is a part of its transaction.
 */
final class OtherWorkAdapter implements Adapter {
  /** What a method may do at the server. */
  enum Effect implements Adapter.Factory {
    WRITES,
    /** It writes unless its first argument names one of PostgreSQL's functions that read. */
    CALLS_FUNCTION,
    /** It only receives or drops what is left of an answer. */
    DRAINS;

    @Override
    public Adapter create(Site site) {
      return new OtherWorkAdapter(site, this);
    }
  }

  private static final List<String> READING_FUNCTIONS =
      Arrays.asList(
          "lo_open", "loread", "lo_lseek", "lo_lseek64", "lo_tell", "lo_tell64", "lo_close");

  private final Environment environment;
  private final Effect effect;

  private OtherWorkAdapter(Site site, Effect effect) {
    this.environment = site.rulebook.environment;
    this.effect = effect;
  }

  @Override
  public boolean wantsArguments() {
    return effect == Effect.CALLS_FUNCTION;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    if (receiver == null
        || (effect == Effect.DRAINS && stack.deadline() == Environment.NEVER)
        || stack.isInOwnCall()
        || stack.enclosing(JdbcWork.class) != null) {
      return null;
    }
    if (effect == Effect.DRAINS && !SeenSoFar.sessionLock()) {
      return noting(null, receiver, false);
    }
    Session session = Sessions.of(receiver);
    if (session == null) {
      return null;
    }
    boolean writes =
        effect == Effect.WRITES
            || (effect == Effect.CALLS_FUNCTION
                && (arguments == null || !READING_FUNCTIONS.contains(arguments[0])));
    if (effect != Effect.DRAINS) {
      startWork(session, writes);
    }
    return noting(Unguarded.keepingLocks(environment, stack, session), receiver, writes);
  }

  /** Tells the transaction of work that is about to be sent. */
  static void startWork(Session session, boolean writes) {
    Connection physical = session.physical();
    try {
      boolean autoCommit = physical == null || physical.getAutoCommit();
      session.transaction().asked(autoCommit, writes);
      session.transaction().starting(autoCommit);
    } catch (SQLException closed) {
      // The work is about to say so itself.
    }
  }

  private static ResilienceCall noting(
      @Nullable ResilienceCall frame, Object receiver, boolean writes) {
    return new Afterwards(
        frame,
        (result, thrown) -> {
          Session session = thrown == null ? null : Sessions.of(receiver);
          if (thrown != null && session != null) {
            FailedWork.noteOther(session, thrown, writes);
          }
        });
  }
}

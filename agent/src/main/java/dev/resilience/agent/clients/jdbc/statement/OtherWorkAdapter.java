package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.clients.jdbc.work.Unguarded;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows the work that reaches a server without {@code execute*}: a changed row of a result set, a
 * large object, COPY and bulk copy. No guard admits it, but it is a part of its transaction.
 */
public final class OtherWorkAdapter implements Adapter {

  private static final List<String> READING_FUNCTIONS =
      Arrays.asList(
          "lo_open", "loread", "lo_lseek", "lo_lseek64", "lo_tell", "lo_tell64", "lo_close");

  private final Environment environment;

  /** Whether the method only receives or drops what is left of an answer. */
  private final boolean drains;

  /** Whether it calls one of PostgreSQL's functions, which its first argument names. */
  private final boolean callsFunction;

  public OtherWorkAdapter(Site site) {
    environment = site.rulebook.environment;
    drains = site.name().equals("close") || site.name().equals("getMoreResults");
    callsFunction = site.name().equals("fastpath");
  }

  @Override
  public boolean wantsArguments() {
    return callsFunction;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    if (receiver == null
        || (drains && stack.deadline() == Environment.NEVER)
        || stack.isInOwnCall()
        || stack.enclosing(JdbcWork.class) != null) {
      return null;
    }
    if (drains && !Session.anyHadToStayOpen()) {
      return noting(null, receiver, false);
    }
    Session session = SessionLookup.of(receiver);
    if (session == null) {
      return null;
    }
    boolean reads = callsFunction && arguments != null && READING_FUNCTIONS.contains(arguments[0]);
    boolean writes = !drains && !reads;
    if (!drains) {
      session.startWork(writes);
    }
    return noting(Unguarded.keepingOpen(environment, stack, session), receiver, writes);
  }

  private static ResilienceCall noting(
      @Nullable ResilienceCall frame, Object receiver, boolean writes) {
    return new OnExit(
        frame,
        (result, thrown) -> {
          Session session = thrown == null ? null : SessionLookup.of(receiver);
          if (thrown != null && session != null) {
            session.failedWithoutCancel(thrown, writes);
          }
        });
  }
}

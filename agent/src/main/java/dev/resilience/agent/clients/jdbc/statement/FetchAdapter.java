package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.jdbc.session.Database;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.work.Cancel;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.clients.jdbc.work.Unguarded;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.spi.Stoppable.WhenLate;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Bounds the wait for the next row, and reports a fetch that fails to its transaction. */
public final class FetchAdapter implements Adapter {
  private final RulebookView rulebook;

  public FetchAdapter(Site site) {
    this.rulebook = site.rulebook;
  }

  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    if (!(receiver instanceof ResultSet) || stack.isInOwnCall()) {
      return null;
    }
    ResultSet rows = (ResultSet) receiver;
    ResilienceCall grant = LockGrants.ifAwaited(rows);
    if (grant != null) {
      return grant;
    }
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    if (outer != null) {
      return outer instanceof Unguarded && stack.deadline() != Environment.NEVER
          ? new LayerAdapter.Layer(outer)
          : null;
    }
    ActiveRules rules = rulebook.current();
    boolean timed = stack.deadline() != Environment.NEVER || Database.anyHasIdleTimeout(rules);
    ResilienceCall token = timed ? timed(rows, rules) : null;
    boolean isInAttempt = token == null && stack.enclosing(Stoppable.class) != null;
    return isInAttempt ? new OnExit(null, (row, thrown) -> noteFailure(rows, thrown)) : token;
  }

  private static @Nullable ResilienceCall timed(ResultSet rows, ActiveRules rules) {
    Statement statement = SessionLookup.statementOf(rows);
    Session session = statement == null ? null : SessionLookup.of(statement);
    if (statement == null || session == null) {
      return null;
    }
    Cancel cancel = new Cancel(statement, session, any -> Cancel.Way.CANCEL);
    ResilienceCall token =
        Calls.get()
            .afterwards(session.guard(rules), new Unguarded(WhenLate.REFUSE, session, cancel));
    if (token == null) {
      return null;
    }
    return new OnExit(
        new WholeRows(token, cancel),
        (row, thrown) -> {
          cancel.settle();
          if (thrown != null) {
            session.failed(thrown, cancel.wasSent(), false);
          } else if (cancel.wasSent()) {
            session.noteIfClosedByStop();
          }
        });
  }

  /** Fails a fetch that returned a row although its cancel has cut the result short. */
  private static final class WholeRows extends ResilienceCall {
    private final ResilienceCall timed;
    private final Cancel cancel;

    WholeRows(ResilienceCall timed, Cancel cancel) {
      this.timed = timed;
      this.cancel = cancel;
      this.skip = timed.skip;
      this.wantsResult = timed.wantsResult;
    }

    @Override
    public @Nullable Object exit(
        @Nullable Object row, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
        throws Throwable {
      timed.left = true;
      try {
        if (thrown == null) {
          cancel.failIfRowsWereCut();
        }
      } catch (SQLException | RuntimeException | Error cut) {
        timed.exit(null, cut, arguments);
        throw cut;
      }
      return timed.exit(row, thrown, arguments);
    }
  }

  private static void noteFailure(ResultSet rows, @Nullable Throwable thrown) {
    Session session = thrown == null ? null : SessionLookup.of(rows);
    if (thrown != null && session != null) {
      session.failed(thrown, false, false);
    }
  }
}

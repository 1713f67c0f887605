package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.jdbc.connection.XaAdapter;
import dev.resilience.agent.clients.jdbc.session.Database;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.sql.SqlFailures;
import dev.resilience.agent.protocols.sql.SqlKind;
import dev.resilience.agent.protocols.sql.StateChange;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Routes;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Guards {@code execute*} once, at the outermost of a statement's wrappers. */
public final class StatementAdapter implements Adapter {
  private static final Map<String, ApiNames> NAMES = new ConcurrentHashMap<>();

  private final Site site;

  /** The method's names on a plain, a prepared and a callable statement. */
  private final ApiNames[] names = new ApiNames[3];

  private final boolean isBatch;

  /** The class that is woven, and the names of its kind of statement. */
  private final Class<?> ownType;

  private final ApiNames ownNames;

  /** Threads race to set it. It changes only with the rules, so that they do not contend for it. */
  private @Nullable CachedRoutes cached;

  /** The routes of the first database that the method has led to under some rules. */
  private static final class CachedRoutes {
    final Database database;
    final ApiNames names;
    final Routes routes;

    CachedRoutes(Database database, ApiNames names, Routes routes) {
      this.database = database;
      this.names = names;
      this.routes = routes;
    }
  }

  public StatementAdapter(Site site) {
    this.site = site;
    this.isBatch = site.name().endsWith("Batch");
    List<String> types =
        Arrays.asList(
            "java.sql.Statement", "java.sql.PreparedStatement", "java.sql.CallableStatement");
    for (int i = 0; i < names.length; i++) {
      List<String> own = types.subList(0, i + 1);
      names[i] = NAMES.computeIfAbsent(i + site.name(), key -> new ApiNames(own, site.name()));
    }
    ownType = site.type();
    ownNames = names[kindOf(ownType)];
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    if (!(receiver instanceof Statement) || arguments == null || stack.isInOwnCall()) {
      return null;
    }
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    if (outer instanceof Execution) {
      return null;
    }
    Statement statement = (Statement) receiver;
    Connection connection = SessionLookup.connectionOf(statement);
    Session session = connection == null ? null : Session.behind(connection);
    if (connection == null || session == null) {
      return null;
    }
    Execution execution;
    stack.beginOwnCallsHere();
    try {
      SentSql sent =
          new SentSql(
              StatementLife.notesOf(statement),
              arguments,
              isBatch,
              session,
              connection.getAutoCommit());
      if (outer != null) {
        return partOf(outer, sent);
      }
      Routes routes = routes(session.database(connection), statement.getClass());
      execution =
          new Execution(
              site,
              connection,
              statement,
              sent,
              sent.sql.kind.isCleanUp() ? Route.NONE : routes.route(sent.text));
    } catch (SQLException closed) {
      return null; // The statement is about to say so itself.
    } finally {
      stack.endOwnCalls();
    }
    if (execution.sent.asksForLostResult()) {
      return Skipped.throwing(SqlFailures.lostWithConnection());
    }
    ResilienceCall refusal = AbortedTransactions.refusalOf(connection, execution.sent);
    return refusal != null ? refusal : admit(stack, execution, arguments);
  }

  /** A statement that a pool or a driver runs for its own ends begins no work of the caller's. */
  private static @Nullable ResilienceCall partOf(JdbcWork outer, SentSql sent) {
    if (sent.sql.kind == SqlKind.BEGIN && outer instanceof XaAdapter.Step) {
      ((XaAdapter.Step) outer).ranOn(sent.session);
    }
    return sent.sql.state == StateChange.NONE && sent.sql.locks.isNone()
        ? null
        : new OnExit(
            null,
            (result, thrown) -> {
              if (thrown == null) {
                sent.leftOnConnection();
              }
            });
  }

  private ResilienceCall admit(CallStack stack, Execution execution, @Nullable Object[] arguments) {
    SentSql sent = execution.sent;
    Route route = execution.route;
    sent.asked();
    if (sent.sql.kind.isCleanUp()) {
      GuardView last = sent.session.guard(site.rulebook.current());
      return following(execution, Calls.get().afterwards(last, execution));
    }
    sent.session.passed(route.guard);
    if (execution.isUnstoppable && execution.isUnderWay) {
      return following(execution, null); // No guard may reject it, and none may time it.
    }
    execution.isExempt = sent.givesBack() || isLockWaitToLetIn(execution);
    ResilienceCall token =
        Calls.get().blocking(stack, route, execution, execution.statement, arguments);
    return token != null && Calls.get().isEnforcing(token) ? token : following(execution, token);
  }

  /**
   * A wait for a lock takes no permit, which the lock's holder needs, and its length says nothing
   * of the database. Only a breaker that is not closed still decides on it.
   */
  private static boolean isLockWaitToLetIn(Execution execution) {
    if (!execution.sent.sql.locks.waits()) {
      return false;
    }
    GuardView guard = execution.route.guard;
    if (guard == null || execution.isUnderWay) {
      return true;
    }
    return guard.rule().mode == Rule.Mode.ENFORCE && guard.isCircuitClosed();
  }

  /** Transactions are followed under every rule or none, since a reload may come in the middle. */
  private ResilienceCall following(Execution execution, @Nullable ResilienceCall token) {
    ResilienceCall frame =
        token != null ? token : Calls.get().marked(site.rulebook.environment, execution);
    if (frame.skip) {
      return frame;
    }
    execution.starting(site.rulebook.environment.now());
    return new OnExit(frame, (result, thrown) -> execution.ended(thrown));
  }

  private Routes routes(Database database, Class<?> type) {
    ActiveRules rules = site.rulebook.current();
    ApiNames api = type == ownType ? ownNames : names[kindOf(type)];
    CachedRoutes known = cached;
    if (known == null || known.routes.rules != rules) {
      known = new CachedRoutes(database, api, database.routes(rules, api));
      cached = known;
    }
    return known.database == database && known.names == api
        ? known.routes
        : database.routes(rules, api);
  }

  private static int kindOf(Class<?> type) {
    if (CallableStatement.class.isAssignableFrom(type)) {
      return 2;
    }
    return PreparedStatement.class.isAssignableFrom(type) ? 1 : 0;
  }
}

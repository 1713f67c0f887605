package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.ApiNames;
import dev.resilience.agent.guard.ActiveRules;
import dev.resilience.agent.guard.Route;
import dev.resilience.agent.guard.Routes;
import dev.resilience.agent.guard.drive.CallStack;
import dev.resilience.agent.guard.drive.Calls;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Guards {@code execute*} once, at the outermost of a statement's wrappers. */
final class StatementAdapter implements Adapter {
  /** For work that belongs to no one statement. */
  static final ApiNames ANY =
      new ApiNames(Collections.singletonList("java.sql.Statement"), "execute");

  private static final Map<String, ApiNames> NAMES = new ConcurrentHashMap<>();

  private final Site site;

  /** For a plain, a prepared and a callable statement. */
  private final ApiNames[] names = new ApiNames[3];

  private final boolean isBatch;

  /** The class that is woven, and the names of its kind of statement. */
  private final Class<?> ownType;

  private final ApiNames ownNames;

  /** Threads race to set it. It changes only with the rules, so that they do not contend for it. */
  private @Nullable Usual usual;

  /** The routes of the first database that the method has led to under some rules. */
  private static final class Usual {
    final Database database;
    final ApiNames names;
    final Routes routes;

    Usual(Database database, ApiNames names, Routes routes) {
      this.database = database;
      this.names = names;
      this.routes = routes;
    }
  }

  StatementAdapter(Site site) {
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
    Statement statement = (Statement) receiver;
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    if (outer != null
        && (!(outer instanceof Execution) || ((Execution) outer).statement == statement)) {
      return null;
    }
    Execution execution;
    Route route;
    stack.beginOwnCallsHere();
    try {
      Connection connection = statement.getConnection();
      if (connection == null) {
        return null;
      }
      Session session = Session.of(connection);
      if (outer != null) {
        ((Execution) outer).reached(session, connection);
        return BelowThePool.of(stack, outer);
      }
      boolean autoCommit = connection.getAutoCommit();
      Database database = session.database(connection);
      StatementNotes notes = Noting.notesOf(statement);
      Sql sql = sqlOf(database, notes, arguments);
      ActiveRules rules = site.rulebook.current();
      route = sql.isCleanUp() ? Route.NONE : route(rules, database, statement.getClass());
      execution =
          new Execution(
              site, statement, notes, sql, connection, session, autoCommit, isBatch, route);
      if (sql.isCleanUp()) {
        return noting(execution, Calls.afterwards(session.guard(rules), execution));
      }
      session.passed(route.guard);
    } catch (SQLException closed) {
      return null; // The statement is about to say so itself.
    } finally {
      stack.endOwnCalls();
    }
    ResilienceCall token = Calls.blocking(stack, route, execution, statement, arguments);
    return token != null && Calls.isEnforcing(token) ? token : noting(execution, token);
  }

  /** Transactions are followed under every rule or none, since a reload may come in the middle. */
  private ResilienceCall noting(Execution execution, @Nullable ResilienceCall token) {
    execution.starting(site.rulebook.environment.now());
    return new Afterwards(
        token != null ? token : Calls.marked(site.rulebook.environment, execution),
        (result, thrown) -> execution.ended(thrown));
  }

  private Route route(ActiveRules rules, Database database, Class<?> type) {
    ApiNames api = type == ownType ? ownNames : names[kindOf(type)];
    Usual known = usual;
    if (known == null || known.routes.rules != rules) {
      known = new Usual(database, api, database.routes(rules, api));
      usual = known;
    }
    return known.database == database && known.names == api
        ? known.routes.route()
        : database.route(rules, api);
  }

  private static int kindOf(Class<?> type) {
    if (CallableStatement.class.isAssignableFrom(type)) {
      return 2;
    }
    return PreparedStatement.class.isAssignableFrom(type) ? 1 : 0;
  }

  private static Sql sqlOf(Database database, StatementNotes notes, @Nullable Object[] arguments) {
    if (arguments.length > 0) {
      return arguments[0] == null ? Sql.OTHER : database.read((String) arguments[0]);
    }
    return notes.sql(database);
  }
}

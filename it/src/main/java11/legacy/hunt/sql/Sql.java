package legacy.hunt.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Area;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Program;
import legacy.hunt.model.Setup.Demarcation;
import legacy.hunt.model.Step;
import legacy.hunt.run.Application;
import legacy.hunt.run.Client;
import legacy.hunt.run.Scope;
import org.springframework.jdbc.datasource.DataSourceUtils;

/** Performs one run's SQL steps. */
public final class Sql implements Client {
  private interface OnConnection {
    String run(Connection connection) throws Exception;
  }

  private final Application application;
  private final Demarcation demarcation;
  private final Dialect dialect;
  private final ConnectionPool pool;

  public Sql(Application application) throws Exception {
    this.application = application;
    Program program = application.program;
    demarcation = program.setup.demarcation;
    dialect = new Dialect(program.setup.database, program.run);
    boolean mayBreak =
        program
            .steps()
            .anyMatch(step -> step.kind.area == Area.SQL && step.fault.breaksConnections());
    String url = program.addressesOf(Area.SQL).get(0);
    pool = ConnectionPool.open(program.setup, url, mayBreak);
  }

  @Override
  public String perform(Step step, Scope scope) throws Exception {
    switch (step.kind) {
      case TRANSACTION:
        return transact(step, scope);
      case SESSION_LOCK:
        return withConnection(scope, connection -> holdLock(step, scope, connection));
      case SELECT:
        boolean slow = application.strikes.next(step) == Fault.SLOW;
        return execute(step, scope, dialect.select(scope.execution, slow));
      case INSERT:
        return execute(step, scope, dialect.insert(step.id, scope.execution));
      case UPSERT:
        return execute(step, scope, dialect.upsert(step.id, scope.execution));
      case LOCK_ROW:
        return execute(step, scope, dialect.lockRow(step.number));
      default:
        throw new AssertionError(step.kind);
    }
  }

  private String transact(Step step, Scope scope) throws Exception {
    if (scope.connection == null && demarcation == Demarcation.SPRING) {
      return transact(step, scope, Transaction.throughSpring(pool.source));
    }
    if (scope.connection == null && demarcation == Demarcation.JTA) {
      return transact(step, scope, Transaction.throughJta());
    }
    return withConnection(
        scope,
        connection ->
            transact(
                step,
                scope.on(connection),
                demarcation == Demarcation.IN_SQL
                    ? Transaction.inSql(connection)
                    : Transaction.byHand(connection)));
  }

  private String transact(Step step, Scope scope, Transaction transaction) throws Exception {
    try {
      transaction.begin();
      application.run(step.body, scope);
      return end(Kind.COMMIT, step, scope, transaction::commit);
    } catch (Exception | Error failure) {
      try {
        end(Kind.ROLLBACK, step, scope, transaction::rollBack);
      } catch (Exception broken) {
        // The server rolls back when a connection breaks.
      }
      throw failure;
    }
  }

  /** Unlocks even if taking the lock failed, since it may have been granted all the same. */
  private String holdLock(Step step, Scope scope, Connection connection) throws Exception {
    try {
      if (!execute(connection, dialect.lock()).equals("1")) {
        throw new SQLException("the lock was not granted");
      }
      return application.trace.record(
          Kind.LOCKED, step, scope.on(connection), inner -> application.run(step.body, inner));
    } finally {
      end(Kind.UNLOCK, step, scope, () -> execute(connection, dialect.unlock()));
    }
  }

  private String end(Kind kind, Step step, Scope scope, AutoCloseable ending) throws Exception {
    return application.trace.record(
        kind,
        step,
        scope,
        inner -> {
          ending.close();
          return Answers.DONE;
        });
  }

  private String execute(Step step, Scope scope, String sql) throws Exception {
    String marked = sql + " /* " + Answers.origin(step.id, scope.execution) + " */";
    return withConnection(scope, connection -> execute(connection, marked));
  }

  /** Returns the first value of a query. */
  static String execute(Connection connection, String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      if (!statement.execute()) {
        return Answers.DONE;
      }
      try (ResultSet rows = statement.getResultSet()) {
        return rows.next() ? String.valueOf(rows.getString(1)) : "no rows";
      }
    }
  }

  /** Under JTA each statement has a handle of its own, as containers advise. */
  private String withConnection(Scope scope, OnConnection work) throws Exception {
    if (scope.connection != null) {
      return work.run(scope.connection);
    }
    if (demarcation != Demarcation.SPRING) {
      try (Connection connection = pool.source.getConnection()) {
        return work.run(connection);
      }
    }
    Connection connection = DataSourceUtils.doGetConnection(pool.source);
    try {
      return work.run(connection);
    } finally {
      DataSourceUtils.releaseConnection(connection, pool.source);
    }
  }

  @Override
  public void inspect(Map<Damage, String> damage) throws Exception {
    int lent = pool.lent.call();
    if (lent > 0) {
      damage.put(Damage.CONNECTION_LENT, lent + " of the database pool's");
    }
  }

  @Override
  public void close() throws Exception {
    pool.closer.close();
  }
}

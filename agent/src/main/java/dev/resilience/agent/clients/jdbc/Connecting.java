package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.ApiNames;
import dev.resilience.agent.guard.Call;
import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.TimedOut;
import dev.resilience.agent.guard.Verdict;
import dev.resilience.agent.guard.drive.Calls;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.RetrySettings;
import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Getting a connection: a new one from a driver, or whatever a data source has. */
final class Connecting extends JdbcOperation {
  /** Null for a driver. */
  final @Nullable Source source;

  private final Database database;

  private final Environment environment;
  private final boolean waitsInterruptibly;

  Connecting(Site site, Database database, @Nullable Source source, boolean waitsInterruptibly) {
    super(site);
    this.environment = site.rulebook.environment;
    this.waitsInterruptibly = waitsInterruptibly;
    this.database = database;
    this.source = source;
  }

  @Override
  public Admission admission() {
    return source == null ? Admission.CONNECT : Admission.BORROW;
  }

  /** Pools wait interruptibly; the driver's own work, inside, is marked as not to be. */
  @Override
  public boolean mayInterrupt() {
    return waitsInterruptibly;
  }

  @Override
  public boolean isWorthRetrying(
      RetrySettings retry, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    return thrown != null
        && (retry.retryExceptions.isEmpty()
            ? !(thrown instanceof TimedOut) && SqlStates.mayConnectAgain(thrown)
            : super.isWorthRetrying(retry, verdict, result, thrown));
  }

  @Override
  public boolean mayRepeat(Call call, boolean declaredIdempotent) {
    return true;
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(Call call) {
    got(call.result());
    return null;
  }

  void got(@Nullable Object connection) {
    if (!(connection instanceof Connection)) {
      return;
    }
    if (source == null) {
      Session.of((Connection) connection).use(environment.now());
    }
    if (source == null || source.statesItsUrl) {
      Session.of((Connection) connection).leadsTo(database);
    } else {
      source.learnFrom((Connection) connection);
    }
  }

  /** Hands the call to its guards, if it has any. */
  ResilienceCall enter(Site site, ApiNames names, Object receiver, @Nullable Object[] arguments) {
    ResilienceCall token =
        Calls.blocking(database.route(site.rulebook.current(), names), this, receiver, arguments);
    if (token != null && Calls.isEnforcing(token)) {
      return token;
    }
    return new Afterwards(
        token != null ? token : Calls.marked(site.rulebook.environment, this),
        (connection, thrown) -> got(connection));
  }
}

package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.jdbc.session.Database;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.work.JdbcOperation;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.sql.SqlStates;
import dev.resilience.agent.protocols.transactions.GlobalTransaction;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.weave.Site;
import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Getting a connection: a new one from a driver, or whatever a data source has. */
public final class Connecting extends JdbcOperation {
  /** Null for a driver. */
  final @Nullable KnownDataSource source;

  private final Database database;

  private final boolean waitsInterruptibly;

  /**
   * Under JTA, each statement of a transaction may ask for a handle of its own. And a pool may be
   * connecting on a thread of its own, for borrowers that have all the permits.
   */
  private final boolean isExempt;

  private boolean isCountedAsBorrower;

  Connecting(
      Site site, Database database, @Nullable KnownDataSource source, boolean waitsInterruptibly) {
    super(site);
    this.waitsInterruptibly = waitsInterruptibly;
    this.database = database;
    this.source = source;
    isExempt =
        GlobalTransaction.isUnderWayHere() || (opensConnection() && database.mayHaveBorrowers());
  }

  @Override
  public Admission admission() {
    if (isExempt) {
      return Admission.EXEMPT;
    }
    return source == null ? Admission.CONNECT : Admission.BORROW;
  }

  /** Pools wait interruptibly; the driver's own work, inside, is marked as not to be. */
  @Override
  public StoppedBy stoppedBy() {
    return waitsInterruptibly ? StoppedBy.SOCKET_OR_INTERRUPT : StoppedBy.SOCKET;
  }

  @Override
  protected boolean isRetriedByDefault(Throwable thrown) {
    return !(thrown instanceof TimedOut) && SqlStates.mayConnectAgain(thrown);
  }

  @Override
  public Repeatable repeatable(CallView call) {
    return Repeatable.SAFE;
  }

  private boolean opensConnection() {
    return source == null || source.opensEachConnection;
  }

  @Override
  public @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    if (!isCountedAsBorrower && !opensConnection()) {
      isCountedAsBorrower = true;
      database.borrowers.increment();
    }
    return null;
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    if (isCountedAsBorrower) {
      database.borrowers.decrement();
    }
    got(call.result());
    return null;
  }

  private void got(@Nullable Object connection) {
    Session session = Session.behindResult(connection);
    if (connection == null || session == null) {
      return;
    }
    if (source == null) {
      session.use(rulebook.environment.now());
    } else if (rulebook.current().followsTransactions || rulebook.current().stopsMethods) {
      Loans.lent((Connection) connection, session);
    }
    if (source != null && session.physical() != connection) {
      session.replacement.lent();
    }
    if (source != null && source.dropsClosedConnections) {
      session.willBeDroppedOnceClosed();
    }
    if (source == null || source.statesItsUrl) {
      session.leadsTo(database);
    } else {
      source.learnFrom((Connection) connection, session);
    }
  }

  /** Hands the call to its guards, if it has any. */
  ResilienceCall enter(ApiNames names, Object receiver, @Nullable Object[] arguments) {
    Route route = database.route(rulebook.current(), names);
    ResilienceCall token = Calls.get().blocking(route, this, receiver, arguments);
    if (token != null && Calls.get().isEnforcing(token)) {
      return token;
    }
    return new OnExit(
        token != null ? token : Calls.get().marked(rulebook.environment, this),
        (connection, thrown) -> got(connection));
  }
}

package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.redis.RedisServer;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.WovenMethod;
import java.net.Socket;
import java.net.SocketException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * Decides when one connection connects, and replaces its socket by a {@link PostponedSocket} after
 * a timeout or during an outage.
 */
final class Connector {
  private static final long RECENT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** What has become of the socket. */
  private enum State {
    USABLE,
    /** The agent has closed it, and a new one can take its place. */
    REPLACEABLE,
    /** The agent has closed it, and with it a pipeline, a transaction or unknown settings. */
    IRREPLACEABLE
  }

  /** Whether a {@link PostponedSocket} is connecting, as a part of a command's call. */
  boolean isOpening;

  private final Session session;
  private State state = State.USABLE;
  private long failedUntil = Long.MIN_VALUE;

  Connector(Session session) {
    this.session = session;
  }

  void reset() {
    state = State.USABLE;
  }

  /** Enters the connect of a connection that has no open socket. */
  @Nullable ResilienceCall connect(WovenMethod woven) {
    if (isOpening) {
      return null;
    }
    if (state == State.IRREPLACEABLE) {
      return Skipped.throwing(
          new JedisConnectionException(
              "resilience: an earlier timeout has closed this connection, whose state cannot be restored; close it"));
    }
    if (state == State.REPLACEABLE) {
      postpone();
      return Skipped.returning(null);
    }
    session.reset();
    RedisServer target = session.findServer();
    if (target == null) {
      return null;
    }
    if (!session.hasOwnCache) {
      session.setup.begin();
      if (target.postponesConnects() || session.jedis.staleKeys.hasAny(session.database())) {
        postpone();
        return Skipped.returning(null);
      }
    }
    return TimedStep.connect(session, woven, target.routeOfConnecting());
  }

  /** Replaces the socket by one that connects at the next command. */
  void postpone() {
    Connection connection = session.connection();
    Socket old = session.jedis.socket.get(connection);
    boolean keepsTimeout = old != null && old.isConnected() && connection.getSoTimeout() > 0;
    session.jedis.breakOff(connection);
    try {
      session.jedis.install(
          connection, new PostponedSocket(session, keepsTimeout ? connection.getSoTimeout() : -1));
    } catch (SocketException impossibleWithoutImplementation) {
      throw new IllegalStateException(impossibleWithoutImplementation);
    }
    state = State.USABLE;
  }

  /** Whether nothing of the application's has been sent on the present socket, which is new. */
  boolean isPostponed() {
    Socket socket = session.jedis.socket.get(session.connection());
    return socket instanceof PostponedSocket && !((PostponedSocket) socket).hasSent();
  }

  /** Takes back the batch, which the server has not been sent whole, and so has not run. */
  void withdraw() {
    if (session.batch.fitsBuffer()) {
      session.jedis.emptyBuffer(session.connection());
    } else {
      postpone();
    }
  }

  /** Writes the single command of the batch again, to a socket that has yet to connect. */
  void writeAgain() {
    postpone();
    try {
      Objects.requireNonNull(session.jedis.sendCommand)
          .invoke(session.connection(), session.batch.first.ofSendCommand());
    } catch (Throwable thrown) {
      throw Causes.unchecked(thrown);
    }
  }

  /**
   * Closes the socket, on which a reply may yet come that the next caller would take for its own. A
   * postponed socket takes its place if it can, since that needs no advice to restore the setup.
   */
  void giveUp() {
    Batch batch = session.batch;
    boolean losesNothing =
        (batch.isSingle || batch.isSetup)
            && !batch.isInTransaction
            && !session.transaction.isOpen();
    if (losesNothing && session.setup.isComplete()) {
      postpone();
      session.endBatch();
    } else {
      giveUpForGood();
    }
  }

  /** Closes the socket, and has the connection fail until it is closed or its pool drops it. */
  void giveUpForGood() {
    state = State.IRREPLACEABLE;
    session.jedis.breakOff(session.connection());
    session.transaction.end();
    session.endBatch();
  }

  /** Is called by a postponed socket, in the middle of a call that is about to fail. */
  void failedToOpen() {
    session.jedis.breakOff(session.connection());
    boolean losesMore = session.batch.unanswered > 1 || session.batch.isInTransaction;
    state = losesMore ? State.IRREPLACEABLE : State.REPLACEABLE;
  }

  /**
   * Counts the failure of a connect or a setup, and returns whether the connection is postponed in
   * place of failing.
   */
  boolean outlastsFailure(Throwable failure, WovenMethod woven) {
    RedisServer target = session.server;
    if (target == null) {
      return false;
    }
    JedisOperation.count(target.routeOfConnecting(), failure, woven);
    // An executor would sleep after this timeout, but is spared that of the command which follows.
    boolean isInExecutor = failure instanceof TimedOut && RetryingExecutor.current() != null;
    if (!session.setup.isComplete() || !(isInExecutor || target.postponesConnectAfter(failure))) {
      return false;
    }
    postpone();
    failedUntil = session.environment.now() + RECENT_NANOS;
    return true;
  }

  /** Whether this is the first command after a connect that has just failed. */
  boolean hasJustFailed() {
    return failedUntil != Long.MIN_VALUE && session.environment.now() < failedUntil;
  }

  void forgetFailure() {
    failedUntil = Long.MIN_VALUE;
  }

  /**
   * Whether the command goes out right behind the setup, without waiting for its replies. A frozen
   * server then deletes the key when it wakes. After a setup that failed, the command would run in
   * the wrong database, so the server must have accepted the same setup before.
   */
  boolean sendsWithSetup() {
    return session.batch.unanswered == 1
        && session.reading.isCleanUp()
        && session.server != null
        && session.setup.wasAcceptedBy(session.server);
  }

  void setupWasAccepted() {
    forgetFailure();
    if (session.server != null) {
      session.setup.acceptedBy(session.server);
    }
  }
}

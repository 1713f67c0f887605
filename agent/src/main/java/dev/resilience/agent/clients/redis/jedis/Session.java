package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.redis.CacheMisses;
import dev.resilience.agent.protocols.redis.CleanUp;
import dev.resilience.agent.protocols.redis.CommandName;
import dev.resilience.agent.protocols.redis.CommandName.Role;
import dev.resilience.agent.protocols.redis.RedisServer;
import dev.resilience.agent.protocols.redis.RedisTransaction;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.agent.weave.Site;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * What the agent knows of one Jedis connection. Like the connection, it is used by one thread at a
 * time. Between calls it must not refer to the connection, which is the weak key to it.
 *
 * <p>A batch is the commands that are written before the last of their replies has been read.
 */
final class Session {
  /** Jedis's buffer holds 8,192 bytes. More than that goes to the socket as it is written. */
  private static final int BUFFER_BYTES = 8000;

  private static final long RECENT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** What has become of the socket. */
  private enum State {
    USABLE,
    /** The agent has closed it, and a new one can take its place. */
    LOST,
    /** The agent has closed it, and with it a pipeline, a transaction or unknown settings. */
    SPOILT
  }

  final Internals jedis;
  final Environment environment;
  final Setup setup = new Setup();

  /** The first command of the batch. */
  final JedisRequest first;

  /** Whether a {@link PostponedSocket} is connecting, as a part of a command's call. */
  boolean isOpening;

  boolean isBeingValidated;

  /** Whether a pool has lent the connection, and so would replace it. */
  boolean isPooled;

  private final RulebookView rulebook;
  private final JedisRequest later;
  private final RedisTransaction transaction = new RedisTransaction();
  private final Reading reading;
  private @Nullable RedisServer server;
  private @Nullable WovenMethod sendCommand;
  private State state = State.USABLE;
  private boolean isSubscribed;
  private boolean hasWarned;
  private long connectFailedUntil = Long.MIN_VALUE;

  /** The fields from here on describe the batch. */
  private Route route = Route.NONE;

  private int unanswered;
  private long bytes;
  private boolean isSingle;
  private boolean isSetup;
  private boolean isInTransaction;

  /** Whether the batch goes past the guard, as one that blocks by design does. */
  private boolean isLeftAlone;

  Session(Internals jedis, Site site, Connection connection) {
    isPooled = hasOwnCache(connection); // Only a pool makes one of those.
    this.jedis = jedis;
    rulebook = site.rulebook;
    environment = rulebook.environment;
    first = new JedisRequest(jedis);
    later = new JedisRequest(jedis);
    reading = new Reading(this, site);
  }

  int unanswered() {
    return unanswered;
  }

  /** Enters the connect of a connection that has no open socket. */
  @Nullable ResilienceCall connect(Connection connection, WovenMethod woven) {
    if (isOpening) {
      return null;
    }
    if (state == State.SPOILT) {
      return Skipped.throwing(
          new JedisConnectionException(
              "resilience: an earlier timeout has closed this connection, whose state cannot be restored; close it"));
    }
    if (state == State.LOST) {
      postpone(connection);
      return Skipped.returning(null);
    }
    reset();
    RedisServer target = server(connection);
    if (target == null) {
      return null;
    }
    if (!hasOwnCache(connection)) {
      setup.begin();
    }
    if (setup.isComplete() && (target.isShut() || jedis.staleKeys.hasAny(database()))) {
      postpone(connection);
      return Skipped.returning(null);
    }
    return TimedStep.connect(this, connection, woven, target.routeOfConnecting());
  }

  /** Such a connection's cache depends on the messages that come on its one socket. */
  static boolean hasOwnCache(Connection connection) {
    return connection.getClass().getName().endsWith(".CacheConnection");
  }

  /** Forgets all that was known of the socket. */
  void reset() {
    state = State.USABLE;
    server = null;
    isSubscribed = false;
    setup.forget();
    transaction.end();
    endBatch();
  }

  /** Enters the writing of a command. */
  @Nullable ResilienceCall send(
      Connection connection, WovenMethod woven, @Nullable Object[] arguments) {
    sendCommand = woven;
    if (arguments[0] == null) {
      return null;
    }
    if (!connection.isConnected()) {
      // The method connects first, and may send commands of its own to log in.
      return new OnExit(
          null,
          (result, thrown) -> {
            if (thrown == null) {
              note(connection, arguments);
            }
          });
    }
    long before = bytes;
    note(connection, arguments);
    if (!jedis.staleKeys.isEmpty() && mayDeleteStaleKeys()) {
      postpone(connection); // A postponed socket deletes them as it connects.
      return null;
    }
    boolean fitsBuffer =
        bytes < BUFFER_BYTES || jedis.bytesInBuffer(connection) + bytes - before < BUFFER_BYTES;
    if (fitsBuffer || isLeftAlone || server == null) {
      return null;
    }
    if (isSingle && !isInTransaction && setup.isComplete() && isLikelyToStayUnsent(server)) {
      postpone(connection);
      return null;
    }
    return TimedStep.write(this, connection, woven, route);
  }

  private boolean mayDeleteStaleKeys() {
    return unanswered == 1
        && !isSetup
        && !isInTransaction
        && setup.isComplete()
        && jedis.staleKeys.hasAny(database());
  }

  /** Has the single command of the batch sent again later, if it deletes cache entries. */
  void failedInOutage() {
    if (server != null && CacheMisses.deletesEntries(server, first)) {
      markKeysStale();
    }
  }

  /** The database of a connection whose setup was not seen is unknown. */
  private void markKeysStale() {
    if (setup.isComplete()) {
      jedis.staleKeys.add(database(), first, environment.events);
    }
  }

  String database() {
    return server == null ? "" : setup.database(server);
  }

  private boolean isLikelyToStayUnsent(RedisServer target) {
    return (route.guard != null && !route.guard.isCircuitClosed())
        || CacheMisses.isFill(target, first, environment);
  }

  private void note(Connection connection, @Nullable Object[] arguments) {
    // Other threads may write to a subscribed connection.
    JedisRequest request = isSubscribed ? new JedisRequest(jedis) : unanswered == 0 ? first : later;
    request.read(arguments);
    CommandName command = request.command();
    if (command.role == Role.SUBSCRIPTION) {
      endBatch();
      isSubscribed = true;
      return;
    }
    if (isSubscribed) {
      if (command.role != Role.SETUP && !command.is("PING")) {
        isSubscribed = false;
        note(connection, arguments);
      }
      return;
    }
    isSingle = unanswered++ == 0;
    isInTransaction |= transaction.follow(command);
    boolean setsUp =
        command.role == Role.SETUP ? setup.sends(request) : isBeingValidated && command.is("PING");
    isSetup = setsUp && !isInTransaction && (isSingle || isSetup);
    isLeftAlone |= request.blocks();
    bytes += request.size();
    CleanUp.follow(request);
    RedisServer target = server(connection);
    if (target != null && !setsUp && route.guard == null) {
      Route found = target.route(request);
      route = found.isEmpty() ? route : found;
      isLeftAlone |= CleanUp.clearsCache(target, request, found);
    }
    isLeftAlone |= target != null && isIrreplaceable(target);
    if (!isSingle) {
      later.clear();
    }
  }

  /** Whether a timeout would end the connection for good, so that it has to be left alone. */
  private boolean isIrreplaceable(RedisServer target) {
    if (setup.isComplete() || isPooled || target.routeOfConnecting().guard == null) {
      return false;
    }
    if (!hasWarned) {
      hasWarned = true;
      environment.events.warnOfNoEffect(
          "a Jedis connection to "
              + target
              + " is not guarded, since it has no pool and the agent could not restore its settings after a timeout");
    }
    return true;
  }

  /** Enters the reading of so many replies. */
  @Nullable ResilienceCall read(Connection connection, Reading.Shape shape, int replies) {
    if (unanswered == 0 || replies <= 0 || reading.isUnderWay()) {
      return null;
    }
    RedisServer target = server;
    reading.begin(connection, shape, replies);
    if (target == null || isLeftAlone) {
      return reading.unguarded();
    }
    if (isSetup && replies == unanswered && (isSingle || shape == Reading.Shape.MANY)) {
      return setup.isComplete() && (isPostponed(connection) || target.isShut())
          ? reading.acceptSetup()
          : reading.ofSetup(target.routeOfConnecting());
    }
    boolean mayBeWithdrawn = bytes < BUFFER_BYTES || setup.isComplete();
    if (!isSingle || isInTransaction || shape == Reading.Shape.MANY || !mayBeWithdrawn) {
      return reading.ofBatch(route);
    }
    Object reply = CacheMisses.takeFill(target, first, environment);
    if (reply == null) {
      return reading.ofCommand(route, target);
    }
    markKeysStale();
    return reading.answer(reply);
  }

  /** Counts replies as read. */
  void answered(int replies, boolean well) {
    unanswered -= replies;
    if (unanswered <= 0) {
      setup.answered(well);
      if (!isSetup) {
        connectFailedUntil = Long.MIN_VALUE;
      }
      endBatch();
    }
  }

  void endBatch() {
    unanswered = 0;
    bytes = 0;
    isLeftAlone = false;
    isInTransaction = false;
    route = Route.NONE;
    first.clear();
    setup.answered(false);
  }

  /** Takes back the batch, which the server has not been sent whole, and so has not run. */
  void withdraw(Connection connection) {
    if (bytes < BUFFER_BYTES) {
      jedis.emptyBuffer(connection);
    } else {
      postpone(connection);
    }
  }

  /** Writes the single command of the batch again, to a socket that has yet to connect. */
  void writeAgain(Connection connection) {
    postpone(connection);
    try {
      Objects.requireNonNull(sendCommand).invoke(connection, first.ofSendCommand());
    } catch (Throwable thrown) {
      throw Internals.unchecked(thrown);
    }
  }

  /**
   * Closes the socket, on which a reply may yet come that the next caller would take for its own. A
   * postponed socket takes its place if it can, since that needs no advice to restore the setup.
   */
  void giveUp(Connection connection) {
    boolean losesNothing = (isSingle || isSetup) && !isInTransaction && !transaction.isOpen();
    if (losesNothing && setup.isComplete()) {
      postpone(connection);
    } else {
      state = State.SPOILT;
      jedis.breakOff(connection);
    }
    transaction.end();
    endBatch();
  }

  /** Is called by a postponed socket, in the middle of a call that is about to fail. */
  void failedToOpen(Connection connection) {
    jedis.breakOff(connection);
    state = unanswered > 1 || isInTransaction ? State.SPOILT : State.LOST;
  }

  /** Replaces the socket by one that connects at the next command. */
  void postpone(Connection connection) {
    Socket old = jedis.socket.get(connection);
    boolean keepsTimeout = old != null && old.isConnected() && connection.getSoTimeout() > 0;
    jedis.breakOff(connection);
    try {
      jedis.install(
          connection,
          new PostponedSocket(this, connection, keepsTimeout ? connection.getSoTimeout() : -1));
    } catch (SocketException impossibleWithoutImplementation) {
      throw new IllegalStateException(impossibleWithoutImplementation);
    }
    state = State.USABLE;
  }

  /** Whether nothing of the application's has been sent on the present socket, which is new. */
  boolean isPostponed(Connection connection) {
    Socket socket = jedis.socket.get(connection);
    return socket instanceof PostponedSocket && !((PostponedSocket) socket).hasSent();
  }

  /**
   * Counts the failure of a connect or a setup, and returns whether the connection is postponed in
   * place of failing.
   */
  boolean outlastsFailure(Connection connection, Throwable failure, WovenMethod woven) {
    RedisServer target = server;
    if (target == null) {
      return false;
    }
    count(target.routeOfConnecting(), failure, woven);
    // An executor would sleep after this timeout, but is spared that of the command which follows.
    boolean isInExecutor = failure instanceof TimedOut && RetryingExecutor.current() != null;
    if (!setup.isComplete() || !(isInExecutor || target.postponesConnectAfter(failure))) {
      return false;
    }
    postpone(connection);
    connectFailedUntil = environment.now() + RECENT_NANOS;
    return true;
  }

  /** Whether this is the first command after a connect that has just failed. */
  boolean hasJustFailed() {
    return connectFailedUntil != Long.MIN_VALUE && environment.now() < connectFailedUntil;
  }

  /** Records a failure of work whose success would have proved nothing, and so is not a call. */
  void count(Route counting, Throwable failure, WovenMethod woven) {
    ResilienceCall token =
        Calls.get().blocking(counting, new JedisOperation(woven, Admission.UNDER_WAY), null, null);
    try {
      if (token != null) {
        token.exit(null, failure, null);
      }
    } catch (Throwable sameFailure) {
      // The caller gets the failure from the work itself.
    }
  }

  /**
   * Whether the command goes out right behind the setup, without waiting for its replies. A frozen
   * server then deletes the key when it wakes. After a setup that failed, the command would run in
   * the wrong database, so the server must have accepted the same setup before.
   */
  boolean sendsWithSetup() {
    return unanswered == 1
        && reading.isCleanUp()
        && server != null
        && setup.wasAcceptedBy(server, jedis.acceptedSetups);
  }

  void setupWasAccepted() {
    connectFailedUntil = Long.MIN_VALUE;
    if (server != null) {
      setup.acceptedBy(server, jedis.acceptedSetups);
    }
  }

  private @Nullable RedisServer server(Connection connection) {
    RedisServer known = server;
    if (known == null) {
      InetSocketAddress address = jedis.addressOf(connection);
      if (address == null) {
        return null;
      }
      known = new RedisServer(rulebook.current(), address.getHostString(), address.getPort());
    }
    known = known.under(rulebook.current());
    if (known != server) {
      server = known;
    }
    return known;
  }
}

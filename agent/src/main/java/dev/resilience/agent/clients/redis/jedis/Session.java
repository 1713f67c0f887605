package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.ServerCall;
import dev.resilience.agent.clients.Unstoppable;
import dev.resilience.agent.protocols.redis.CacheMisses;
import dev.resilience.agent.protocols.redis.CleanUp;
import dev.resilience.agent.protocols.redis.CommandName;
import dev.resilience.agent.protocols.redis.CommandName.Role;
import dev.resilience.agent.protocols.redis.Fills;
import dev.resilience.agent.protocols.redis.RedisServer;
import dev.resilience.agent.protocols.redis.RedisTransaction;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.agent.weave.Site;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;

/**
 * Follows the commands of one Jedis connection, and decides how each batch of them is guarded. Like
 * the connection, it is used by one thread at a time. It refers to the connection only weakly,
 * since that is the key to it.
 */
final class Session extends WeakReference<Connection> {
  final Internals jedis;
  final Environment environment;
  final Batch batch = new Batch();
  final Setup setup = new Setup();
  final RedisTransaction transaction = new RedisTransaction();
  final Connector connector = new Connector(this);
  final Reading reading;

  /** Such a connection's cache depends on the messages that come on its one socket. */
  final boolean hasOwnCache;

  /** It is null before the first command, and where the connection has no host and port. */
  @Nullable RedisServer server;

  boolean isBeingValidated;

  /** Whether a pool has lent the connection, and so would replace it. */
  boolean isPooled;

  private final Site site;
  private final RulebookView rulebook;
  private boolean isSubscribed;
  private boolean hasWarned;

  Session(Internals jedis, Site site, Connection connection) {
    super(connection);
    this.jedis = jedis;
    hasOwnCache = connection.getClass().getName().endsWith(".CacheConnection");
    isPooled = hasOwnCache; // Only a pool makes one of those.
    this.site = site;
    rulebook = site.rulebook;
    environment = rulebook.environment;
    reading = new Reading(this, site);
  }

  /** The session is used only inside the connection's methods, which keep the connection alive. */
  Connection connection() {
    return Objects.requireNonNull(get());
  }

  /** Forgets all that was known of the socket. */
  void reset() {
    connector.reset();
    server = null;
    isSubscribed = false;
    setup.forget();
    transaction.end();
    endBatch();
  }

  /** Enters the writing of a command. */
  @Nullable ResilienceCall send(WovenMethod woven, @Nullable Object[] arguments) {
    if (arguments[0] == null) {
      return null;
    }
    if (!connection().isConnected()) {
      // The method connects first, and may send commands of its own to log in.
      return new OnExit(
          null,
          (result, thrown) -> {
            if (thrown == null) {
              note(arguments);
            }
          });
    }
    long before = batch.bytes;
    note(arguments);
    if (!jedis.staleKeys.isEmpty() && mayDeleteStaleKeys()) {
      connector.postpone(); // A postponed socket deletes them as it connects.
      return null;
    }
    return batch.fitsBuffer() ? null : sendLarge(woven, batch.bytes - before);
  }

  /** Enters the writing of a command of so many bytes, in a batch that outgrows the buffer. */
  private @Nullable ResilienceCall sendLarge(WovenMethod woven, long bytes) {
    RedisServer target = server;
    boolean staysInBuffer = jedis.bytesInBuffer(connection()) + bytes < Batch.BUFFER_BYTES;
    if (staysInBuffer || batch.isLeftAlone || target == null) {
      return null;
    }
    if (standsAlone() && setup.isComplete() && isHeldBack(target)) {
      connector.postpone();
      return null;
    }
    return TimedStep.write(this, woven, batch.route);
  }

  private boolean standsAlone() {
    return batch.isSingle && !batch.isInTransaction;
  }

  /** Whether the command is better held back until its reply is asked for, where it is judged. */
  private boolean isHeldBack(RedisServer target) {
    return (batch.route.guard != null && !batch.route.guard.isCircuitClosed())
        || Fills.followsMiss(target, batch.first, environment);
  }

  /** Adds a command that is being written to the batch. */
  private void note(@Nullable Object[] arguments) {
    // Other threads may write to a subscribed connection.
    JedisRequest request = isSubscribed || batch.unanswered > 0 ? new JedisRequest() : batch.first;
    request.read(arguments);
    CommandName command = request.command();
    if (command.role == Role.SUBSCRIPTION) {
      endBatch();
      batch.isSingle = true;
      isSubscribed = true;
      return;
    }
    if (isSubscribed) {
      if (command.role != Role.SETUP && !command.is("PING")) {
        isSubscribed = false;
        note(arguments);
      }
      return;
    }
    batch.isSingle = batch.unanswered++ == 0;
    batch.isInTransaction |= transaction.follow(command);
    boolean setsUp =
        command.role == Role.SETUP ? setup.sends(request) : isBeingValidated && command.is("PING");
    batch.isSetup = setsUp && !batch.isInTransaction && (batch.isSingle || batch.isSetup);
    batch.isLeftAlone |= request.blocks();
    batch.bytes += request.size();
    CleanUp.follow(request);
    RedisServer target = findServer();
    Route route = batch.isSingle ? Route.NONE : batch.route;
    if (target != null && !setsUp && route.guard == null) {
      Route found = target.route(request);
      route = found.isEmpty() ? route : found;
      batch.isLeftAlone |= CleanUp.clearsCache(target, request, found);
    }
    if (batch.route != route) { // Storing a reference costs the collector's barrier.
      batch.route = route;
    }
    batch.isLeftAlone |= target != null && isIrreplaceable(target);
  }

  private boolean isReplaceable() {
    return setup.isComplete() || isPooled;
  }

  /** Whether a timeout would end the connection for good, so that it has to be left alone. */
  private boolean isIrreplaceable(RedisServer target) {
    if (isReplaceable()
        || (target.routeOfConnecting().guard == null
            && CallStack.current().deadline() == Environment.NEVER)) {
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
  @Nullable ResilienceCall read(Reading.Shape shape, int replies) {
    if (batch.unanswered == 0 || replies <= 0 || reading.isUnderWay()) {
      return null;
    }
    RedisServer target = server;
    reading.begin(shape, replies);
    if (target == null || batch.isLeftAlone) {
      return reading.unguarded(target == null || isReplaceable() ? null : Unstoppable.begin(site));
    }
    boolean readsMany = shape == Reading.Shape.MANY;
    if (batch.isSetup && replies == batch.unanswered && (batch.isSingle || readsMany)) {
      return setup.isComplete()
              && (connector.isPostponed() || target.postponesConnects())
              && mayAcceptSetup()
          ? reading.acceptSetup()
          : reading.ofSetup(target.routeOfConnecting());
    }
    boolean mayBeWithdrawn = batch.fitsBuffer() || setup.isComplete();
    if (!standsAlone() || readsMany || !mayBeWithdrawn) {
      return reading.ofBatch(batch.route);
    }
    Fills.Relation relation = Fills.take(target, batch.first, environment);
    if (relation == Fills.Relation.FILL) {
      markKeysStale();
      return reading.answer(Fills.replyTo(batch.first));
    }
    if (relation != Fills.Relation.NONE) {
      batch.relation = relation;
    }
    return reading.ofCommand(batch.route);
  }

  /**
   * Is told of a subscription that has thrown. If the agent caused that, even inside the listener,
   * the connection is closed or still subscribed, and its next user could run no command.
   */
  void subscriptionFailed(Class<?> listenerType, Object listener, Throwable thrown) {
    if (isSubscribed && (CallStack.current().wasStopped() || ServerCall.isOurs(thrown))) {
      isSubscribed = false;
      // Another thread may be unsubscribing just now, so a pool gets a new connection all the same.
      if (Internals.detach(listenerType, listener) && !isPooled) {
        connector.giveUp();
      } else {
        connector.giveUpForGood();
      }
    }
  }

  boolean mayAcceptSetup() {
    return server != null && setup.mayBeAcceptedFor(server);
  }

  /** Counts replies as read. */
  void answered(int replies, boolean well) {
    batch.unanswered -= replies;
    if (batch.unanswered <= 0) {
      setup.answered(well);
      if (!batch.isSetup) {
        connector.forgetFailure();
      }
      batch.end();
    }
  }

  /** Ends a batch whose replies will not be read. */
  void endBatch() {
    batch.end();
    setup.answered(false);
  }

  /** Has the cache entries deleted later that the batch's single command would have changed. */
  void failedInOutage() {
    if (batch.relation != Fills.Relation.NONE
        || (server != null && CacheMisses.deletesEntries(server, batch.first))) {
      markKeysStale();
    }
  }

  /** The database of a connection whose setup was not seen is unknown. */
  void markKeysStale() {
    if (setup.isComplete()) {
      jedis.staleKeys.add(database(), batch.first, environment.events);
    }
  }

  private boolean mayDeleteStaleKeys() {
    return batch.unanswered == 1
        && !batch.isSetup
        && !batch.isInTransaction
        && setup.isComplete()
        && jedis.staleKeys.hasAny(database());
  }

  String database() {
    return server == null ? "" : setup.database(server);
  }

  /** Returns the connection's server under the rules in force, and keeps it in {@link #server}. */
  @Nullable RedisServer findServer() {
    RedisServer known = server;
    if (known == null) {
      InetSocketAddress address = jedis.addressOf(connection());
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

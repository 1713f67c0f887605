package dev.resilience.agent.clients.redis.lettuce;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.redis.LettuceCaller;
import dev.resilience.agent.clients.redis.LettuceCaller.Style;
import dev.resilience.agent.protocols.redis.CleanUp;
import dev.resilience.agent.protocols.redis.CommandName.Role;
import dev.resilience.agent.protocols.redis.Fills;
import dev.resilience.agent.protocols.redis.RedisServer;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import io.lettuce.core.protocol.DefaultEndpoint;
import io.lettuce.core.protocol.RedisCommand;
import io.lettuce.core.protocol.TransactionalCommand;
import io.lettuce.core.pubsub.PubSubEndpoint;
import java.net.InetSocketAddress;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Decides which commands and connects of one copy of Lettuce are guarded. */
public final class Adapters implements Adapter.Factory {
  private final Internals lettuce = new Internals();
  private final WeakIdentityMap<Object, Session> sessions = new WeakIdentityMap<>();

  public Adapters() throws ReflectiveOperationException {}

  @Override
  public Adapter create(Site site) {
    if (site.name().equals("getConnection")) {
      return (InstanceAdapter) (client, arguments) -> Connect.await(arguments[0]);
    }
    if (!site.name().equals("write")) {
      return (InstanceAdapter) (client, arguments) -> connect(site, client, arguments);
    }
    return (InstanceAdapter)
        (endpoint, arguments) -> {
          // Its replies are matched to commands in another way, and its commands are subscriptions.
          if (endpoint instanceof PubSubEndpoint) {
            return null;
          }
          if (arguments[0] instanceof RedisCommand) {
            return write(site, (DefaultEndpoint) endpoint, (RedisCommand<?, ?, ?>) arguments[0]);
          }
          if (arguments[0] instanceof Collection) {
            followBatch(
                session(site, endpoint), (DefaultEndpoint) endpoint, (Collection<?>) arguments[0]);
          }
          return null;
        };
  }

  private @Nullable ResilienceCall write(
      Site site, DefaultEndpoint endpoint, RedisCommand<?, ?, ?> command) {
    if (Internals.unwrap(command, Attempt.class) != null) {
      return null;
    }
    LettuceCaller caller = LettuceCaller.current();
    Style style = caller.takeStyle();
    Session session = session(site, endpoint);
    LettuceRequest request = new LettuceRequest(lettuce, command);
    Throwable refusedLogin = session.loginFailure(endpoint);
    if (refusedLogin != null) {
      command.completeExceptionally(refusedLogin);
      return Skipped.returning(command);
    }
    Role role = request.command().role;
    if ((role == Role.TRANSACTION || role == Role.SETUP) && !session.isInTransaction()) {
      session.staleKeys.delete(endpoint); // Later they would be queued, or in another database.
    }
    boolean isInTransaction = session.follow(request);
    if (role == Role.TRANSACTION && request.command().is("MULTI")) {
      // The connection would go on queueing every later command, and none would be stored.
      caller.ifSyncCallIsStopped(() -> session.discard(endpoint));
    }
    RedisServer server = session.server(endpoint);
    if (server != null && hasBoundedWait(session, endpoint, request, style)) {
      Fills.Relation relation =
          isInTransaction || style == Style.PIPELINES
              ? Fills.Relation.NONE
              : Fills.take(server, request, session.environment);
      if (relation == Fills.Relation.FILL) {
        dropFill(session, endpoint, request);
        Replies.give(command, Fills.replyTo(request));
        return Skipped.returning(command);
      }
      Route route = server.route(request);
      CommandCall call = new CommandCall(site, session, endpoint, server, request, caller, style);
      call.relation = relation;
      if (!route.isEmpty()
          && !CleanUp.clearsCache(server, request, route)
          && call.chooseAdmission(route, isInTransaction)
          && Calls.get().start(route, call, null, InstanceAdapter.NO_ARGUMENTS, null)) {
        return Skipped.returning(command);
      }
    }
    if (!isInTransaction) {
      session.staleKeys.delete(endpoint);
    }
    if (!request.command().onlyReads()) {
      caller.sendsWrite(caller.nextNumber());
    }
    return null;
  }

  /** The first key is deleted at once, since the server may be well again. Others go in bulk. */
  private static void dropFill(Session session, DefaultEndpoint endpoint, LettuceRequest fill) {
    boolean isFirst = session.staleKeys.isEmpty();
    session.staleKeys.add(fill);
    if (isFirst) {
      session.staleKeys.delete(endpoint);
    }
  }

  /** Whether a healthy server answers the command soon, and the caller can safely leave it. */
  private boolean hasBoundedWait(
      Session session, DefaultEndpoint endpoint, LettuceRequest request, Style style) {
    RedisCommand<?, ?, ?> command = request.written;
    // A caller that goes on after MULTI has queued commands that a timeout would tear from it.
    boolean beginsQueueing = request.command().is("MULTI") && style != Style.WAITS;
    return request.command().role != Role.SETUP
        && !beginsQueueing
        && !session.isBlocked()
        && command.getOutput() != null
        && !command.isDone()
        && !endpoint.isClosed()
        && lettuce.flushesByItself(endpoint)
        && Internals.unwrap(command, TransactionalCommand.class) == null;
  }

  /** A batch is a pipeline, and is left alone. */
  private void followBatch(Session session, DefaultEndpoint endpoint, Collection<?> commands) {
    if (!session.isInTransaction()) {
      session.staleKeys.delete(endpoint);
    }
    for (Object each : commands) {
      RedisCommand<?, ?, ?> command = (RedisCommand<?, ?, ?>) each;
      if (Internals.unwrap(command, Attempt.class) == null) {
        session.follow(new LettuceRequest(lettuce, command));
      }
    }
  }

  private @Nullable ResilienceCall connect(Site site, Object client, @Nullable Object[] arguments) {
    Object endpoint = Fields.read(arguments[0], "endpoint");
    if (endpoint == null || !(arguments[2] instanceof InetSocketAddress)) {
      return null;
    }
    return new Connect(site, client, session(site, endpoint), arguments).enter();
  }

  private Session session(Site site, Object endpoint) {
    Session known = sessions.get(endpoint);
    return known != null
        ? known
        : sessions.putIfAbsent(endpoint, new Session(lettuce, site.rulebook));
  }
}

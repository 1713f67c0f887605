package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.lang.invoke.MethodHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;

/** Hands each woven method of one copy of Jedis to the {@link Session} of its connection. */
public final class Adapters implements Adapter.Factory {
  private final Internals jedis = new Internals();
  private final WeakIdentityMap<Object, Session> sessions = new WeakIdentityMap<>();

  /**
   * Has sessions by their connections' identity hashes, which spares most commands the map. A
   * session keeps its place while its connection lives, so that threads only read a busy place.
   */
  private final @Nullable Session[] known = new Session[512];

  public Adapters() throws ReflectiveOperationException {}

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    switch (site.name()) {
      case "activateObject":
      case "validateObject":
        return ofPool(site);
      case "runWithRetries":
      case "executeCommand":
      case "doExecuteCommand":
        return (InstanceAdapter) (executor, arguments) -> RetryingExecutor.enter(executor);
      case "handleExecuteCommand":
        return (InstanceAdapter) (executor, arguments) -> RetryingExecutor.enterAttempt();
      case "connect":
        return (ReceiverAdapter)
            connection ->
                ((Connection) connection).isConnected()
                    ? null
                    : session(site, connection).connector.connect(site);
      case "disconnect":
        return (connection, none) ->
            new OnExit(null, (result, thrown) -> session(site, connection).reset());
      case "proceed":
      case "proceedWithPatterns":
        return (InstanceAdapter)
            (listener, arguments) ->
                new OnExit(
                    null,
                    (result, thrown) -> {
                      if (thrown != null) {
                        session(site, arguments[0])
                            .subscriptionFailed(site.type(), listener, thrown);
                      }
                    });
      case "sendCommand":
        if (site.methodType().parameterCount() != jedis.parametersOfSendCommand) {
          return Adapter.NONE;
        }
        jedis.sendCommand = site;
        return (connection, arguments) ->
            session(site, connection).send(site, Objects.requireNonNull(arguments));
      case "getMany":
      case "getAll":
        boolean countsTheRest = site.name().equals("getAll");
        return (InstanceAdapter)
            (connection, arguments) -> {
              Session session = session(site, connection);
              int number = (Integer) Objects.requireNonNull(arguments[0]);
              int replies = countsTheRest ? session.batch.unanswered - number : number;
              return session.read(Reading.Shape.MANY, replies);
            };
      default:
        Reading.Shape shape =
            site.methodType().returnType() == String.class ? Reading.Shape.TEXT : Reading.Shape.RAW;
        return (ReceiverAdapter) connection -> session(site, connection).read(shape, 1);
    }
  }

  private Session session(Site site, @Nullable Object connection) {
    int place = System.identityHashCode(connection) & (known.length - 1);
    Session session = known[place];
    return session != null && session.get() == connection
        ? session
        : findSession(site, (Connection) Objects.requireNonNull(connection), place);
  }

  private Session findSession(Site site, Connection connection, int place) {
    Session session = sessions.get(connection);
    if (session == null) {
      session = sessions.putIfAbsent(connection, new Session(jedis, site, connection));
    }
    Session other = known[place];
    if (other == null || other.get() == null) {
      known[place] = session;
    }
    return session;
  }

  /** Returns the adapter of a method by which a pool lends or tests a connection. */
  private InstanceAdapter ofPool(Site site) throws ReflectiveOperationException {
    MethodHandle connectionOf = Internals.connectionOfPooled(site);
    boolean lends = site.name().equals("activateObject");
    return (factory, arguments) -> {
      Session session = session(site, (Object) connectionOf.invokeExact(arguments[0]));
      if (lends) {
        session.isPooled = true;
        return null;
      }
      session.isBeingValidated = true;
      return new OnExit(null, (result, thrown) -> session.isBeingValidated = false);
    };
  }
}

package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;

/** Hands each woven method of one copy of Jedis to the {@link Session} of its connection. */
public final class Adapters implements Adapter.Factory {
  private final Internals jedis = new Internals();
  private final WeakIdentityMap<Object, Session> sessions = new WeakIdentityMap<>();

  public Adapters() throws ReflectiveOperationException {}

  @Override
  public Adapter create(Site site) {
    switch (site.name()) {
      case "activateObject":
        return (InstanceAdapter) (factory, arguments) -> activate(site, arguments[0]);
      case "validateObject":
        return (InstanceAdapter) (factory, arguments) -> validate(site, arguments[0]);
      case "runWithRetries":
      case "executeCommand":
      case "doExecuteCommand":
        return (InstanceAdapter) (executor, arguments) -> RetryingExecutor.enter(executor);
      case "handleExecuteCommand":
        return (InstanceAdapter) (executor, arguments) -> RetryingExecutor.enterAttempt();
      case "connect":
        return withoutArguments(
            (receiver, none) -> {
              Connection connection = (Connection) receiver;
              return connection.isConnected()
                  ? null
                  : session(site, connection).connect(connection, site);
            });
      case "disconnect":
        return (InstanceAdapter)
            (connection, none) ->
                new OnExit(null, (result, thrown) -> session(site, connection).reset());
      case "sendCommand":
        return jedis.isSender(site)
            ? (InstanceAdapter)
                (connection, arguments) ->
                    session(site, connection).send((Connection) connection, site, arguments)
            : Adapter.NONE;
      case "getMany":
      case "getAll":
        boolean countsTheRest = site.name().equals("getAll");
        return (InstanceAdapter)
            (connection, arguments) -> {
              Session session = session(site, connection);
              int number = (Integer) Objects.requireNonNull(arguments[0]);
              int replies = countsTheRest ? session.unanswered() - number : number;
              return session.read((Connection) connection, Reading.Shape.MANY, replies);
            };
      default:
        Reading.Shape shape =
            site.methodType().returnType() == String.class ? Reading.Shape.TEXT : Reading.Shape.RAW;
        return withoutArguments(
            (connection, none) ->
                session(site, connection).read((Connection) connection, shape, 1));
    }
  }

  private Session session(Site site, Object connection) {
    Session known = sessions.get(connection);
    return known != null
        ? known
        : sessions.putIfAbsent(connection, new Session(jedis, site, (Connection) connection));
  }

  private @Nullable Session sessionOfPooled(Site site, @Nullable Object pooled) {
    Object lent = Fields.get(pooled, "getObject");
    Object connection = lent instanceof Connection ? lent : Fields.get(lent, "getClient");
    return connection == null ? null : session(site, connection);
  }

  private @Nullable ResilienceCall activate(Site site, @Nullable Object pooled) {
    Session session = sessionOfPooled(site, pooled);
    if (session != null) {
      session.isPooled = true;
    }
    return null;
  }

  private @Nullable ResilienceCall validate(Site site, @Nullable Object pooled) {
    Session session = sessionOfPooled(site, pooled);
    if (session == null) {
      return null;
    }
    session.isBeingValidated = true;
    return new OnExit(null, (result, thrown) -> session.isBeingValidated = false);
  }

  private static Adapter withoutArguments(InstanceAdapter adapter) {
    return new InstanceAdapter() {
      @Override
      public @Nullable ResilienceCall on(Object receiver, @Nullable Object[] arguments)
          throws Throwable {
        return adapter.on(receiver, arguments);
      }

      @Override
      public boolean wantsArguments() {
        return false;
      }
    };
  }
}

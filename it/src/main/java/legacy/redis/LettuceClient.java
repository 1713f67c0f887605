package legacy.redis;

import io.lettuce.core.Consumer;
import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultClientResources;
import io.lettuce.core.resource.Delay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One shared Lettuce connection, which is opened at the first command. */
final class LettuceClient implements Client {
  private static final ClientResources RESOURCES =
      DefaultClientResources.builder()
          .reconnectDelay(Delay.constant(Duration.ofMillis(50)))
          .build();

  private final Object client;
  private final String api;
  private @Nullable StatefulConnection<?, ?> connection;

  /** The API is sync, async or reactive. */
  LettuceClient(String url, String api, boolean isCluster) {
    RedisURI uri = RedisURI.create(url);
    client =
        isCluster ? RedisClusterClient.create(RESOURCES, uri) : RedisClient.create(RESOURCES, uri);
    this.api = api;
  }

  private synchronized StatefulConnection<?, ?> connection() throws Exception {
    if (connection == null) {
      connection = (StatefulConnection<?, ?>) Client.invoke(client, "connect");
    }
    return connection;
  }

  /** Besides its own methods, the connection is given a few made-up ones. */
  @Override
  public @Nullable Object call(String method, Object... arguments) throws Exception {
    switch (method) {
      case "inTransaction":
        return inTransaction(arguments);
      case "inPipeline":
        return inPipeline(arguments);
      case "setInTransaction":
        send("sync", "multi");
        send("sync", "set", arguments);
        return send("sync", "exec");
      case "awaitEntry":
        return awaitEntry((String) arguments[0], (String) arguments[1]);
      case "cancelledGet":
        return ((Future<?>) send("async", "get", arguments)).cancel(true);
      case "fillAtOnce":
        return await(fillAtOnce((String[]) arguments[0]));
      case "script":
        Object[] keys = {arguments[2]};
        Object replies =
            await(send(api, (String) arguments[0], arguments[1], ScriptOutputType.INTEGER, keys));
        return replies instanceof List ? ((List<?>) replies).get(0) : replies;
      default:
        return await(send(api, method, arguments));
    }
  }

  Object send(String through, String method, Object... arguments) throws Exception {
    return Client.invoke(Client.invoke(connection(), through), method, arguments);
  }

  /** Fills each absent key as soon as its value is emitted, before the MGET has ended. */
  private Flux<Object> fillAtOnce(String[] keys) throws Exception {
    Object commands = Client.invoke(connection(), "reactive");
    return ((Flux<?>) Client.invoke(commands, "mget", (Object) keys))
        .cast(KeyValue.class)
        .filter(entry -> !entry.hasValue())
        .flatMap(
            entry ->
                Mono.fromCallable(() -> Client.invoke(commands, "set", entry.getKey(), "fill"))
                    .flatMap(pending -> (Mono<?>) pending));
  }

  private Object inTransaction(Object... key) throws Exception {
    send("sync", "watch", (Object) key);
    send("sync", "get", key);
    send("sync", "multi");
    send("sync", "incr", key);
    send("sync", "incr", key);
    List<Object> replies = new ArrayList<>();
    ((Iterable<?>) send("sync", "exec")).forEach(replies::add);
    return replies;
  }

  private Object awaitEntry(String stream, String group) throws Exception {
    XReadArgs.StreamOffset<?>[] unread = {XReadArgs.StreamOffset.lastConsumed(stream)};
    return send(
        "sync", "xreadgroup", Consumer.from(group, "only"), XReadArgs.Builder.block(0), unread);
  }

  private Object inPipeline(Object... key) throws Exception {
    connection().setAutoFlushCommands(false);
    Object first = send("async", "incr", key);
    Object second = send("async", "incr", key);
    connection().flushCommands();
    connection().setAutoFlushCommands(true);
    return Arrays.asList(await(first), await(second));
  }

  private static @Nullable Object await(@Nullable Object pending) throws Exception {
    Object reply = pending;
    if (pending instanceof Mono) {
      reply = ((Mono<?>) pending).block();
    } else if (pending instanceof Flux) {
      reply = ((Flux<?>) pending).collectList().block();
    } else if (pending instanceof Future) {
      try {
        reply = ((Future<?>) pending).get();
      } catch (ExecutionException failed) {
        throw failed.getCause() instanceof Exception ? (Exception) failed.getCause() : failed;
      }
    }
    if (!(reply instanceof List)) {
      return reply;
    }
    return ((List<?>) reply)
        .stream()
            .map(
                each ->
                    each instanceof KeyValue ? ((KeyValue<?, ?>) each).getValueOrElse(null) : each)
            .collect(Collectors.toList());
  }

  @Override
  public synchronized void close() {
    if (connection != null) {
      connection.close();
    }
  }
}

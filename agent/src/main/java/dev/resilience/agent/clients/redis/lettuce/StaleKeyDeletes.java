package dev.resilience.agent.clients.redis.lettuce;

import dev.resilience.agent.protocols.redis.RedisOperation;
import dev.resilience.agent.protocols.redis.RedisRequest;
import dev.resilience.agent.protocols.redis.StaleKeys;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.DefaultEndpoint;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Deletes the {@link StaleKeys} of one endpoint ahead of the application's commands. */
final class StaleKeyDeletes {
  private final Session session;
  private final StaleKeys keys = new StaleKeys();

  /**
   * The argument of the last SELECT, or nothing for the database that the connection began with.
   */
  private volatile String database = "";

  StaleKeyDeletes(Session session) {
    this.session = session;
  }

  void select(String selected) {
    database = selected;
  }

  /** Takes a delete that has failed, or a write after a miss that has failed or was dropped. */
  void add(RedisRequest request) {
    keys.add(database, request, session.environment.events);
  }

  boolean isEmpty() {
    return keys.isEmpty();
  }

  /**
   * Writes the deletes that are due. No lock may be held while Lettuce takes its own, so two
   * threads may both delete a key, which does no harm.
   */
  void delete(DefaultEndpoint endpoint) {
    if (keys.isEmpty()) {
      return;
    }
    String current = database;
    boolean isOfCluster = endpoint.getClass().getName().contains(".cluster.");
    for (StaleKeys.Delete due : keys.due(current, isOfCluster)) {
      CommandArgs<byte[], byte[]> arguments =
          new CommandArgs<>(ByteArrayCodec.INSTANCE).addKeys(due.arguments);
      CommandType type = CommandType.valueOf(due.command);
      Attempt<?, ?, ?> delete =
          new Attempt<>(session, new Command<>(type, new Replies.Discarded<>(), arguments));
      session.lettuce.write(endpoint, delete);
      keys.deleteSent(current, due);
      Future<?> unused =
          delete.end.whenComplete(
              (result, thrown) -> keys.deleteEnded(current, due, !needsRepeating(thrown)));
    }
  }

  /** Whether a delete that ended so would do better once the server is well again. */
  static boolean needsRepeating(@Nullable Throwable thrown) {
    return thrown instanceof Attempt.ErrorReply
        ? RedisOperation.isRefusal(thrown.getMessage())
        : thrown != null;
  }
}

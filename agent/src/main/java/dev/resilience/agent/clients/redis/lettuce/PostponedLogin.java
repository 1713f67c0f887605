package dev.resilience.agent.clients.redis.lettuce;

import dev.resilience.agent.protocols.redis.RedisOperation;
import dev.resilience.agent.weave.Fields;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.protocol.DefaultEndpoint;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The login of a connection that its caller was given before it had connected. Lettuce tries a
 * refused login again in silence, so a wrong password would look like an outage for ever.
 */
final class PostponedLogin {
  /** The server's error, if it has refused the last login. */
  private volatile @Nullable String error;

  /** The identity hash of the reconnect that is followed, which itself refers to the endpoint. */
  private volatile int followed;

  void ended(@Nullable Throwable thrown) {
    String reply = thrown == null ? null : LettuceOperation.errorIn(thrown);
    error = RedisOperation.isRefusal(reply) ? null : reply;
  }

  /** Returns what the connect would have thrown, or null unless the last login was refused. */
  @Nullable Throwable failure(DefaultEndpoint endpoint, Object server) {
    Object reconnect =
        Fields.follow(endpoint, "connectionWatchdog", "reconnectionHandler", "currentFuture");
    if (reconnect instanceof CompletableFuture && System.identityHashCode(reconnect) != followed) {
      followed = System.identityHashCode(reconnect);
      Future<?> unused =
          ((CompletableFuture<?>) reconnect).whenComplete((channel, thrown) -> ended(thrown));
    }
    String refused = error;
    return refused == null
        ? null
        : new RedisConnectionException("Unable to connect to " + server + ": " + refused);
  }
}

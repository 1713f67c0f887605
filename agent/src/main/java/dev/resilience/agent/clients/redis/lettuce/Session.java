package dev.resilience.agent.clients.redis.lettuce;

import dev.resilience.agent.protocols.redis.CleanUp;
import dev.resilience.agent.protocols.redis.RedisServer;
import dev.resilience.agent.protocols.redis.RedisTransaction;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.agent.weave.Fields;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.DefaultEndpoint;
import io.lettuce.core.protocol.RedisCommand;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What the agent knows of one endpoint, which outlasts its reconnects. Many threads share it. It
 * must not refer strongly to the endpoint, which is the weak key to it.
 */
final class Session {
  /** A write's size is known only once it is encoded, so each is taken to be of 16 kB. */
  private static final int MAX_KEPT = HeapBudget.BODIES.count(16_384, 10_000);

  final Internals lettuce;
  final Environment environment;

  /** How many writes wait for the server although their callers have had a timeout. */
  final AtomicInteger kept = new AtomicInteger();

  /** When the server last answered a guarded command. */
  volatile long answeredAt = Long.MIN_VALUE;

  final StaleKeyDeletes staleKeys = new StaleKeyDeletes(this);

  /** It is null unless the first connect was put off, and has yet to succeed. */
  private volatile @Nullable PostponedLogin login;

  private final RulebookView rulebook;
  private final RedisTransaction transaction = new RedisTransaction();
  private volatile @Nullable RedisServer server;
  private volatile WeakReference<@Nullable Object> channel = new WeakReference<>(null);
  private volatile @Nullable WeakReference<RedisCommand<?, ?, ?>> blocking;

  Session(Internals lettuce, RulebookView rulebook) {
    this.lettuce = lettuce;
    this.rulebook = rulebook;
    environment = rulebook.environment;
  }

  /** Notes a command that is being written, and returns whether it is a part of a transaction. */
  boolean follow(LettuceRequest request) {
    CleanUp.follow(request);
    if (request.command().is("SELECT") && request.count() > 0) {
      staleKeys.select(request.text(0));
    }
    if (request.blocks()) {
      blocking = new WeakReference<>(request.written);
    }
    return transaction.follow(request.command());
  }

  boolean isInTransaction() {
    return transaction.isOpen();
  }

  /** Ends a transaction that its caller takes for failed, in the connection and on the server. */
  @SuppressWarnings("unchecked") // The command has no keys or values for the codec.
  void discard(DefaultEndpoint endpoint) {
    Object connection = Fields.read(endpoint, "connectionFacade");
    if (connection instanceof StatefulConnection && !endpoint.isClosed() && isInTransaction()) {
      ((StatefulConnection<byte[], byte[]>) connection)
          .dispatch(
              new Command<>(CommandType.DISCARD, new StatusOutput<>(ByteArrayCodec.INSTANCE)));
    }
  }

  /** Notes the failure of a first connect whose caller has been given its connection. */
  void connectWasPostponed(Throwable failure) {
    PostponedLogin postponed = new PostponedLogin();
    postponed.ended(failure);
    login = postponed;
  }

  /** Returns the exception for a command, if the server refuses a login that was put off. */
  @Nullable Throwable loginFailure(DefaultEndpoint endpoint) {
    PostponedLogin postponed = login;
    if (postponed == null) {
      return null;
    }
    if (lettuce.channel.get(endpoint) != null) {
      login = null;
      return null;
    }
    return postponed.failure(endpoint, String.valueOf(server));
  }

  /** Whether a command that blocks by design holds up all that are written after it. */
  boolean isBlocked() {
    WeakReference<RedisCommand<?, ?, ?>> last = blocking;
    RedisCommand<?, ?, ?> command = last == null ? null : last.get();
    return command != null && !command.isDone();
  }

  boolean canKeepAnother() {
    return kept.get() < MAX_KEPT;
  }

  RedisServer connectsTo(InetSocketAddress address) {
    RedisServer known = server;
    String host = address.getHostString();
    // A resolver may have added a dot or a search domain to the name that the application gave.
    boolean isSame =
        known != null
            && known.port == address.getPort()
            && (host + ".").startsWith(known.host + ".");
    if (known == null || !isSame) {
      known = new RedisServer(rulebook.current(), host, address.getPort());
      server = known;
    }
    return known;
  }

  /** The server that the endpoint is or was last connected to; null for a Unix socket. */
  @Nullable RedisServer server(DefaultEndpoint endpoint) {
    Object current = lettuce.channel.get(endpoint);
    if (current != null ? current != channel.get() : server == null) {
      Object address =
          current != null
              ? Fields.get(current, "remoteAddress")
              : Fields.follow(endpoint, "connectionWatchdog", "remoteAddress");
      if (address instanceof InetSocketAddress) {
        connectsTo((InetSocketAddress) address);
      }
      channel = new WeakReference<>(current);
    }
    RedisServer known = server;
    RedisServer latest = known == null ? null : known.under(rulebook.current());
    if (latest != known) {
      server = latest;
    }
    return latest;
  }
}

package dev.resilience.agent.clients.redis.lettuce;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.protocols.redis.RedisServer;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.agent.weave.Fields;
import io.lettuce.core.RedisClient;
import io.lettuce.core.StatefulRedisConnectionImpl;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The first connect of a connection, with its handshake. It is never rejected, since a delete may
 * be waiting for it. During an outage the caller gets a connection that Lettuce goes on connecting
 * as after a disconnect, so that each command is judged by its own name and key.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each outcome goes to the caller's future.
final class Connect extends LettuceOperation {
  private final Object client;
  private final Session session;
  private final RedisServer server;
  private final @Nullable Object[] arguments;

  /** The caller gets its connection when this completes. */
  private final CompletableFuture<@Nullable Object> ready;

  /** Lettuce completes this with the channel. */
  private final CompletableFuture<@Nullable Object> connected = new CompletableFuture<>();

  /** Takes the arguments of {@code initializeChannelAsync0}: a builder, a future, an address. */
  @SuppressWarnings("unchecked") // The future is of a channel, which Lettuce does not look at.
  Connect(WovenMethod woven, Object client, Session session, @Nullable Object[] arguments) {
    super(woven, Admission.UNDER_WAY);
    this.client = client;
    this.session = session;
    server = session.connectsTo((InetSocketAddress) Objects.requireNonNull(arguments[2]));
    this.arguments = arguments;
    ready = (CompletableFuture<@Nullable Object>) Objects.requireNonNull(arguments[1]);
  }

  /** Enters the wait for a connection, which nobody would close if a timeout ended that wait. */
  static ResilienceCall await(@Nullable Object future) {
    return new OnExit(
        null,
        (result, thrown) -> {
          if (thrown != null && future != null && CallStack.current().wasStopped()) {
            ((CompletionStage<?>) future).thenAccept(late -> Fields.get(late, "closeAsync"));
          }
        });
  }

  @Nullable ResilienceCall enter() {
    Route route = server.routeOfConnecting();
    boolean isPostponed = server.postponesConnects();
    if (route.isEmpty()
        || !Calls.get().start(route, this, null, InstanceAdapter.NO_ARGUMENTS, null)) {
      return null;
    }
    connected.whenComplete(this::connectEnded);
    ready.whenComplete(
        (channel, thrown) -> {
          if (ready.isCancelled()) {
            connected.cancel(true);
          }
        });
    ResilienceCall token =
        new OnExit(
            null,
            (result, thrown) -> {
              if (thrown != null) {
                ready.completeExceptionally(thrown);
                connected.completeExceptionally(thrown);
              } else if (isPostponed && canReconnect()) {
                ready.complete(null);
              }
            });
    token.replacements = new @Nullable Object[] {arguments[0], connected, arguments[2]};
    return token;
  }

  private void connectEnded(@Nullable Object channel, @Nullable Throwable thrown) {
    ready.whenComplete(
        (given, refused) -> {
          if (thrown == null && refused != null) {
            Fields.get(channel, "close");
          } else if (thrown != null && refused == null) {
            session.connectWasPostponed(thrown);
            reconnect();
          }
        });
  }

  /**
   * Other connections are one of several, where Lettuce has to learn which ones fail. Lettuce 5 has
   * no initializer, and would wait for its login on a connection that was put off.
   */
  private boolean canReconnect() {
    Object connection = Fields.read(arguments[0], "connection");
    return client instanceof RedisClient
        && Fields.read(arguments[0], "connectionInitializer") != null
        && connection != null
        && connection.getClass() == StatefulRedisConnectionImpl.class
        && watchdog() != null;
  }

  /** The builder has one if the application has left automatic reconnects on. */
  private @Nullable Object watchdog() {
    return Fields.read(arguments[0], "connectionWatchdog");
  }

  /** Leaves the watchdog as a first connect would have, and has it try again. */
  private void reconnect() {
    Object watchdog = watchdog();
    if (watchdog != null) {
      set(watchdog, "remoteAddress", arguments[2]);
      set(watchdog, "armed", true);
      set(watchdog, "listenOnChannelInactive", true);
      Fields.call(watchdog, "scheduleReconnect");
    }
  }

  private static void set(Object owner, String field, @Nullable Object value) {
    Objects.requireNonNull(Fields.find(owner, field)).set(owner, value);
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> outcome) {
    outcome.whenComplete(
        (channel, thrown) -> {
          Throwable failure = thrown == null ? null : Causes.unwrap(thrown);
          if (failure == null || (isPostponedAfter(failure) && canReconnect())) {
            ready.complete(channel);
          } else {
            ready.completeExceptionally(failure);
          }
        });
  }

  private boolean isPostponedAfter(Throwable failure) {
    return showsOutage(failure) && server.postponesConnectAfter(failure);
  }

  /** A timeout cancels only this dependent, so that the connect itself may still succeed. */
  @Override
  public CompletableFuture<?> attempt(long deadline) {
    return connected.thenApply(channel -> channel);
  }
}

package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.ConnectException;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.ResponseInfo;
import java.net.http.HttpTimeoutException;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One attempt, and the client's own exchange that carries it with its redirects. No API leads to
 * that exchange, so the attempt poses as the body handler, which the exchange holds.
 */
final class Attempt implements BodyHandler<Object> {
  /** Before Java 16, neither an interrupt nor cancelling a future stops an exchange. */
  private static final boolean STOPS_WHEN_CANCELLED = Runtime.version().feature() >= 16;

  /** The agent's own timeout comes first by this much, so that the caller gets its exception. */
  private static final long MARGIN_NANOS = 250_000_000;

  /** Whether the latest failure was a connect before any response, such as a redirect. */
  volatile boolean failedUnanswered;

  /** Whether the attempt was stopped before it had a connection. */
  volatile boolean stoppedUnsent;

  final CallView call;
  private final JdkRequest request;
  private final long startedAt;
  private volatile @Nullable Object exchange;
  volatile boolean answered;
  private volatile @Nullable Future<?> timer;

  Attempt(JdkRequest request, CallView call, boolean async) {
    this.request = request;
    this.call = call;
    startedAt = async ? call.guard().environment().now() : 0; // Only a future can be given up.
  }

  /** Tells the guard that the caller has stopped waiting, although the attempt runs on. */
  void wasGivenUp() {
    call.guard().recordGivenUp(startedAt);
  }

  @Override
  public BodySubscriber<Object> apply(ResponseInfo info) {
    answered();
    return request.subscriberFor(call, info);
  }

  /** Notes the exchange as it starts, and returns the token for that start. */
  @SuppressWarnings("FutureReturnValueIgnored")
  @Nullable ResilienceCall runsOn(Object given) {
    exchange = given;
    if (STOPS_WHEN_CANCELLED || call.stopsAt() == Environment.NEVER) {
      return null;
    }
    cancelWhenLate();
    return new Returning(
        response -> {
          ((CompletableFuture<?>) response).whenComplete((whole, failure) -> answered());
          return response;
        });
  }

  /** On older versions of Java, this frees the connection of an attempt that runs out of time. */
  private void cancelWhenLate() {
    Environment environment = call.guard().environment();
    long left = call.stopsAt() + MARGIN_NANOS - environment.now();
    if (!answered && left <= 0 && call.isInStaticInitializer()) {
      left = MARGIN_NANOS; // A stop waits until the initializer has returned.
    }
    if (!answered && left > 0) {
      timer = environment.schedule(left, this::cancelWhenLate);
    } else if (!answered) {
      call.guard().onWorker(this::cancel);
    }
  }

  /** Notes that the head of the response has come, or the exchange has failed. */
  private void answered() {
    answered = true;
    Future<?> pending = timer;
    if (pending != null) {
      pending.cancel(false);
    }
  }

  /**
   * The client sends a GET or HEAD once more when its connection closes without an answer. If the
   * rule forbids that re-send, the exchange is told that it has had its second try.
   */
  void failed(Object failing, Object failure) {
    failedUnanswered =
        failure instanceof ConnectException && Fields.read(failing, "response") == null;
    PrivateField<Object> newer = Fields.find(failing, "retriedOnce");
    PrivateField<Object> resent = newer != null ? newer : Fields.find(failing, "expiredOnce");
    String method = request.line.method;
    if (failure.getClass().getSimpleName().equals("ConnectionExpiredException")
        && (method.equals("GET") || method.equals("HEAD"))
        && resent != null
        && !(Boolean) resent.require(failing)
        && !request.sends.allowResend()) {
      resent.set(failing, true);
    }
  }

  /** Ends an exchange that has written nothing yet. */
  void timedOut() {
    if (isUnsent() && cancel()) {
      // An exchange with no connection yet looks for a cancellation as soon as it has one.
      SocketChannel channel = channel();
      stoppedUnsent =
          (channel == null ? protocolExchange() == null : !channel.isOpen()) && isUnsent();
    }
  }

  /**
   * An HTTP/1.1 exchange exists before it connects, and leaves its first state to write the head.
   */
  private boolean isUnsent() {
    Object current = Fields.read(exchange, "exchange");
    Object begun = protocolExchange();
    return current != null
        && Fields.find(current, "exchImpl") != null
        && Fields.read(exchange, "response") == null
        && (begun == null || String.valueOf(Fields.read(begun, "state")).equals("INITIAL"));
  }

  private @Nullable Object protocolExchange() {
    return Fields.follow(exchange, "exchange", "exchImpl");
  }

  /** An HTTP/2 stream has no channel of its own. */
  private @Nullable SocketChannel channel() {
    Object connection = Fields.read(protocolExchange(), "connection");
    Object plain = Fields.read(connection, "plainConnection");
    Object channel = Fields.read(plain != null ? plain : connection, "chan");
    return channel instanceof SocketChannel ? (SocketChannel) channel : null;
  }

  private boolean cancel() {
    try {
      Class<?> type = Objects.requireNonNull(exchange).getClass();
      Method cancel = type.getDeclaredMethod("cancel", IOException.class);
      Access.lookup()
          .unreflect(cancel)
          .invoke(exchange, new HttpTimeoutException("request timed out"));
      return true;
    } catch (Throwable unknownVersion) {
      return false;
    }
  }

  /** Returns the key of the connection in {@link SendQueues}. */
  int ports() {
    SocketChannel channel = channel();
    return channel == null
        ? 0
        : SendQueues.key(
            channel.socket().getLocalPort(), channel.socket().getRemoteSocketAddress());
  }
}

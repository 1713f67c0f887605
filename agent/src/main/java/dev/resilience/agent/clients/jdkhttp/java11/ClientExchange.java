package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.weave.Fields;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.net.http.HttpTimeoutException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The client's own object for one request, with its redirects. No API leads to it. */
final class ClientExchange {
  /** Before Java 16, neither an interrupt nor cancelling a future stops an exchange. */
  static final boolean STOPS_WHEN_CANCELLED = Runtime.version().feature() >= 16;

  /** The agent's own timeout comes first by this much, so that the caller gets its exception. */
  private static final long MARGIN_NANOS = 250_000_000;

  private final Object exchange;
  private volatile boolean answered;
  private volatile @Nullable Future<?> timer;

  ClientExchange(Object exchange) {
    this.exchange = exchange;
  }

  /** For older versions of Java: frees the connection of an attempt that runs out of time. */
  void cancelAfter(LongSupplier deadline, GuardView guard) {
    Environment environment = guard.environment();
    long left = deadline.getAsLong() + MARGIN_NANOS - environment.now();
    if (answered) {
      return;
    }
    if (left > 0) {
      timer = environment.schedule(left, () -> cancelAfter(deadline, guard));
    } else {
      guard.onWorker(this::cancel);
    }
  }

  /** The head of the response has come, or the exchange has failed. */
  void answered() {
    answered = true;
    Future<?> pending = timer;
    if (pending != null) {
      pending.cancel(false);
    }
  }

  /**
   * Ends an exchange that has written nothing yet. Returns whether nothing was sent, or will be.
   */
  boolean cancelIfUnsent() {
    if (!isUnsent() || !cancel()) {
      return false;
    }
    // An exchange with no connection yet looks for a cancellation as soon as it has one.
    SocketChannel channel = channel();
    return (channel == null ? protocolExchange() == null : !channel.isOpen()) && isUnsent();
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
    return Fields.read(Fields.read(exchange, "exchange"), "exchImpl");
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
      Access.lookup()
          .findVirtual(
              exchange.getClass(), "cancel", MethodType.methodType(void.class, IOException.class))
          .invoke(exchange, new HttpTimeoutException("request timed out"));
      return true;
    } catch (Throwable unknownVersion) {
      return false;
    }
  }

  /** The key of its connection in {@link SendQueues}. */
  int ports() {
    SocketChannel channel = channel();
    return channel == null
        ? 0
        : SendQueues.key(
            channel.socket().getLocalPort(), channel.socket().getRemoteSocketAddress());
  }
}

package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.outbound.Exchange;
import dev.resilience.agent.runtime.Environment;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The open connections to one target. A request that meets the server's closing of its connection
 * looks as if it may have arrived, so a connection is reused only when that is very unlikely.
 */
final class Connections implements Closeable {
  private static final long CONNECT_NANOS = 10_000_000_000L;

  /** Servers close an idle connection after a second at the soonest. */
  private static final long LONGEST_IDLE_NANOS = 500_000_000;

  /** A server that closes each connection without saying so gets this long to show it. */
  private static final int FIRST_REUSE_MILLIS = 50;

  /** An answer's body gets this long to arrive before its connection is given up. */
  private static final long BODY_NANOS = 250_000_000;

  /** A connection, and what it has been through. One thread at a time uses it. */
  static final class Connection {
    final Exchange exchange;
    private final String origin;
    private int answers;
    private long idleSince;

    private Connection(Exchange exchange, String origin) {
      this.exchange = exchange;
      this.origin = origin;
    }

    boolean isReused() {
      return answers > 0;
    }

    /** Checks, just before a request is written, that the server has not closed the connection. */
    boolean isStillOpen() {
      long idleNanos = System.nanoTime() - idleSince;
      int unproven =
          answers == 1 ? FIRST_REUSE_MILLIS - (int) TimeUnit.NANOSECONDS.toMillis(idleNanos) : 0;
      return !isReused() || (idleNanos < 2 * LONGEST_IDLE_NANOS && exchange.staysQuiet(unproven));
    }
  }

  private final Environment environment;

  /** The connection that was used last comes first. This object's monitor guards the list. */
  private final Deque<Connection> idle = new ArrayDeque<>(Pace.MOST_AT_ONCE + 1);

  private volatile boolean distrusted;

  Connections(Environment environment) {
    this.environment = environment;
  }

  /** An idle connection if there is one, and otherwise a new one. */
  Connection take(StoredRequest request) throws IOException {
    Connection connection = distrusted ? null : pollIdle();
    if (connection != null && connection.origin.equals(origin(request))) {
      return connection;
    }
    if (connection != null) {
      connection.exchange.close();
    }
    return open(request);
  }

  private synchronized @Nullable Connection pollIdle() {
    closeExpired();
    return idle.pollFirst();
  }

  Connection open(StoredRequest request) throws IOException {
    String origin = origin(request);
    return new Connection(
        Exchange.connect(
            environment,
            request.scheme,
            request.host,
            request.port,
            Exchange.Via.APPLICATION,
            CONNECT_NANOS),
        origin);
  }

  private static String origin(StoredRequest request) {
    return request.scheme + "://" + request.target();
  }

  /** Keeps a connection whose request succeeded. Returns false if it has to be closed instead. */
  boolean keep(Connection connection) {
    long answeredAt = System.nanoTime();
    if (distrusted || !connection.exchange.finishAnswer(BODY_NANOS)) {
      return false;
    }
    connection.answers++;
    connection.idleSince = answeredAt;
    synchronized (this) {
      idle.addFirst(connection);
    }
    return true;
  }

  /** Ends reuse for this backlog, after a reused connection has cost a request its delivery. */
  void distrust() {
    distrusted = true;
  }

  synchronized void closeExpired() {
    while (!idle.isEmpty() && System.nanoTime() - idle.getLast().idleSince > LONGEST_IDLE_NANOS) {
      idle.removeLast().exchange.close();
    }
  }

  @Override
  public synchronized void close() {
    while (!idle.isEmpty()) {
      idle.removeLast().exchange.close();
    }
  }
}

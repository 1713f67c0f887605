package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.outbound.Exchange;
import dev.resilience.agent.outbound.Reply;
import dev.resilience.agent.protocols.http.Repeats;
import dev.resilience.agent.protocols.http.RetryAfter;
import dev.resilience.agent.protocols.http.Statuses;
import dev.resilience.agent.protocols.http.queue.Connections.Connection;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Verdict;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One try to hand a request to its target. It marks the request's file as being sent, sends it, and
 * removes the file if the target took it. The delivery loop reads the result once the try has
 * ended.
 */
final class Delivery {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  /** What became of the request. */
  enum Result {
    /** The target took the request. */
    DELIVERED,
    /** The target answered with a status that says no. */
    REFUSED,
    /** The target is unwell, and has not acted on it. */
    NOT_ACTED_ON,
    /** The target failed, and may have acted on it, but is no longer at work on it. */
    FAILED,
    /** The target may have acted on it, or may still do so. */
    UNKNOWN,
    /** Only a probe was sent, and the target answered that. */
    PROBE_ANSWERED
  }

  final DeliveryOrder.Place place;
  final StoredRequest request;
  final QueueRule owner;
  final long timeoutNanos;
  private final Connections connections;
  private final boolean probeOnly;

  /** The request's file as it is named now. */
  Entry entry;

  /** The result is null if the disk or the JVM broke the try off. */
  @Nullable Result result;

  @Nullable IOException diskFailure;

  /** The status or the class of the exception, for the log. */
  String cause = "";

  int status;
  long retryAfterNanos;
  long beganAt;
  long tookNanos;

  /** Whether a reused connection broke, which says nothing about the target's health. */
  boolean brokeOnReuse;

  Delivery(
      Connections connections,
      DeliveryOrder.Place place,
      StoredRequest request,
      QueueRule owner,
      boolean probeOnly) {
    this.connections = connections;
    this.place = place;
    this.entry = place.entry;
    this.request = request;
    this.owner = owner;
    this.probeOnly = probeOnly;
    this.timeoutNanos =
        Environment.nanos(owner.rule.timeout != null ? owner.rule.timeout : DEFAULT_TIMEOUT);
  }

  static boolean isDown(int status) {
    return status >= 502 && status <= 504;
  }

  /** Whether the try has failed in a way that the request itself cannot explain. */
  boolean meetsOutage() {
    return result == Result.NOT_ACTED_ON || result == Result.UNKNOWN || isDown(status);
  }

  void run() {
    beganAt = System.nanoTime();
    try {
      result = probeOnly ? probe() : deliver();
    } catch (IOException e) {
      diskFailure = e;
    }
    tookNanos = System.nanoTime() - beganAt;
  }

  private Result probe() {
    cause = "it does not answer a probe";
    try (Exchange exchange = connections.open(request).exchange) {
      Reply reply = send(exchange, request.probe(), new ByteArrayInputStream(new byte[0]));
      return isDown(reply.status()) ? Result.NOT_ACTED_ON : Result.PROBE_ANSWERED;
    } catch (IOException down) {
      return Result.NOT_ACTED_ON;
    }
  }

  private Result deliver() throws IOException {
    for (boolean mayReuse = true; ; mayReuse = false) {
      Connection connection;
      try {
        connection = mayReuse ? connections.take(request) : connections.open(request);
      } catch (IOException neverLeft) {
        cause = neverLeft.getClass().getName();
        return Result.NOT_ACTED_ON;
      }
      Result sent = sendOn(connection);
      if (sent != null) {
        return sent;
      }
    }
  }

  /** Returns null, with nothing sent, if the server had closed the connection. */
  private @Nullable Result sendOn(Connection connection) throws IOException {
    Entry.State before = entry.state;
    boolean mayHaveLeft = false;
    boolean kept = false;
    try {
      moveTo(Entry.State.SENDING);
      Result sent;
      try (InputStream body = RequestFormat.openBody(entry.file, request)) {
        if (!connection.isStillOpen()) {
          return null;
        }
        mayHaveLeft = true;
        sent = exchange(connection, body);
      }
      if (sent == Result.DELIVERED) {
        entry.remove();
        kept = connections.keep(connection);
      }
      return sent;
    } finally {
      if (!kept) {
        connection.exchange.close();
      }
      if (!mayHaveLeft) {
        moveTo(before);
      }
    }
  }

  void moveTo(Entry.State state) throws IOException {
    if (entry.state != state) {
      entry = entry.moveTo(state);
    }
  }

  private Result exchange(Connection connection, InputStream body) {
    Reply reply;
    try {
      reply = send(connection.exchange, request, body);
    } catch (IOException unknown) {
      cause = unknown.getClass().getName();
      brokeOnReuse = connection.isReused() && !(unknown instanceof SocketTimeoutException);
      return Result.UNKNOWN;
    }
    status = reply.status();
    if (status < 300 || status == 303) {
      return Result.DELIVERED;
    }
    cause = "HTTP " + status;
    retryAfterNanos =
        Math.max(0, RetryAfter.nanos(reply.header("Retry-After"), System.currentTimeMillis()));
    if (status == 408 || status == 429) {
      return Result.NOT_ACTED_ON;
    }
    if (Repeats.mayStillBeRunning(status)) {
      return Result.UNKNOWN;
    }
    boolean isFailure = Statuses.judge(owner.rule, status, () -> false) == Verdict.FAILURE;
    return isDown(status) || isFailure ? Result.FAILED : Result.REFUSED;
  }

  private Reply send(Exchange exchange, StoredRequest what, InputStream body) throws IOException {
    return exchange.send(
        what.method, what.resource, what.headers, body, what.bodyLength, 0, timeoutNanos);
  }
}

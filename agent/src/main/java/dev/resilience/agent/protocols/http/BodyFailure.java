package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.rules.FailureSettings;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Tells the breaker of a body that hangs after its call was recorded as a success, if the
 * application gives up on it before any {@code idleTimeout} does. As a function, it wraps the body
 * of a blocking client.
 */
public final class BodyFailure implements UnaryOperator<InputStream> {
  private static final long LEAST_SILENCE_NANOS = 250_000_000;

  private static final List<String> TIMEOUTS =
      Arrays.asList("SocketTimeoutException", "HttpTimeoutException", "ReadTimeoutException");

  /** A body of these types is a feed, which a healthy server leaves silent while it has no news. */
  private static final Pattern FEEDS =
      Pattern.compile("(?i)event-stream|ndjson|json-seq|stream\\+|stream=|x-mixed-replace");

  private final IncomingBodies<?> bodies;
  private final GuardView guard;
  private final ResponseHead head;
  private final AtomicBoolean wasRecorded = new AtomicBoolean();

  BodyFailure(IncomingBodies<?> bodies, GuardView guard, ResponseHead head) {
    this.bodies = bodies;
    this.guard = guard;
    this.head = head;
  }

  /** Judges what ended the body early, after the server had been silent for this long. */
  void note(Throwable cause, long silentNanos) {
    FailureSettings lists = guard.rule().failures;
    // The agent's own timeouts are recorded where they act.
    if (!bodies.wasHealthy
        || Causes.include(cause, TimedOut.class)
        || Causes.includeAny(cause, lists.ignoreExceptions)) {
      return;
    }
    HeaderMap headers = head.headers();
    if (isTimeout(cause)) {
      if (!FEEDS.matcher(String.valueOf(headers.first("Content-Type"))).find()
          && (lists.recordExceptions.isEmpty()
              || Causes.includeAny(cause, lists.recordExceptions))) {
        record("the client's own timeout, in the response's body");
      }
    } else if (silentNanos >= LEAST_SILENCE_NANOS && headers.containsKey("Content-Length")) {
      // Without a stated length, the caller may only have left a feed.
      record("a response's body that stopped before its end");
    }
  }

  /** OkHttp reports its {@code callTimeout} with a plain {@link InterruptedIOException}. */
  private static boolean isTimeout(Throwable cause) {
    return Causes.includeAny(cause, TIMEOUTS)
        || (cause instanceof InterruptedIOException && "timeout".equals(cause.getMessage()));
  }

  private void record(String what) {
    if (!wasRecorded.getAndSet(true)) {
      guard.recordLateFailure(what);
    }
  }

  @Override
  public InputStream apply(InputStream body) {
    return new FilterInputStream(body) {
      /** Reading the clock would cost more than this read does, so only a timeout counts here. */
      @Override
      public int read() throws IOException {
        try {
          return in.read();
        } catch (IOException failure) {
          note(failure, 0);
          throw failure;
        }
      }

      @Override
      public int read(byte[] bytes, int offset, int most) throws IOException {
        long began = guard.environment().now();
        try {
          return in.read(bytes, offset, most);
        } catch (IOException failure) {
          note(failure, guard.environment().now() - began);
          throw failure;
        }
      }
    };
  }
}

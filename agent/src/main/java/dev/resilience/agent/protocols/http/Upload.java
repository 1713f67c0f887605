package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.Environment;
import java.util.concurrent.Future;
import java.util.function.IntSupplier;

/**
 * Knows when a request's body last moved. A body has not stopped moving when its last byte has been
 * written, since the sockets' buffers may hold megabytes. One thread at a time reports progress,
 * and any thread may ask.
 */
public final class Upload {
  /** A body of up to this size never waits long in a buffer. */
  public static final int SMALL_BYTES = 64 << 10;

  /** A blocked writer wakes each time that about this fraction of the buffers has drained. */
  private static final int STEPS_TO_DRAIN = 8;

  private static final long SAMPLE_NANOS = 100_000_000;
  private static final long GIVE_UP_NANOS = 60_000_000_000L;

  /** Empty queues prove nothing sooner, since a client may take a body long before it writes it. */
  private static final long EMPTY_QUEUE_NANOS = 2_000_000_000;

  private static final long NOT_YET = Long.MIN_VALUE;

  private final Environment environment;
  private long bytes;
  private long longestStep;
  private volatile long wroteAt = NOT_YET;
  private volatile long drainsUntil = NOT_YET;

  /** When the operating system's queues were last seen to change. */
  private volatile long drainedAt = NOT_YET;

  private volatile boolean isSampling;

  public Upload(Environment environment) {
    this.environment = environment;
  }

  /** The time may lie ahead, by as long as the buffers are expected to take to drain. */
  public long movedAt() {
    return Math.max(drainsUntil, drainedAt);
  }

  /** Says that the time since the last write was not spent waiting for the server. */
  public void pause() {
    wroteAt = NOT_YET;
  }

  /**
   * Notes that the client has taken more of the body.
   *
   * @param ports gives the connection's {@link SendQueues#key}, or 0 if it is unknown or carries
   *     other requests too. It is asked only if the body is large and has stopped moving visibly.
   */
  public void moved(long more, IntSupplier ports) {
    long now = environment.now();
    if (bytes > SMALL_BYTES && wroteAt != NOT_YET) {
      longestStep = Math.max(longestStep, now - wroteAt);
    }
    bytes += more;
    wroteAt = now;
    drainsUntil = now + STEPS_TO_DRAIN * longestStep;
    if (bytes > SMALL_BYTES && !isSampling) {
      isSampling = true;
      sampleLater(ports, 0);
    }
  }

  private void sampleLater(IntSupplier ports, long queued) {
    Future<?> unused =
        environment.schedule(SAMPLE_NANOS, () -> environment.onWorker(() -> sample(ports, queued)));
  }

  /** Follows the bytes that are on their way, for as long as there are any. */
  private void sample(IntSupplier ports, long queuedBefore) {
    long now = environment.now();
    if (wroteAt != NOT_YET && now - wroteAt < SAMPLE_NANOS) {
      sampleLater(ports, 0);
      return;
    }
    long queued = SendQueues.bytesOnTheirWay(ports.getAsInt());
    if (queued != queuedBefore) {
      drainedAt = now;
    }
    if (now - movedAt() < (queued > 0 ? GIVE_UP_NANOS : EMPTY_QUEUE_NANOS)) {
      sampleLater(ports, queued);
    } else {
      isSampling = false;
    }
  }
}

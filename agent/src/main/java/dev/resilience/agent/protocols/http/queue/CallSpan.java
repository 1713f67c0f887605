package dev.resilience.agent.protocols.http.queue;

import java.util.concurrent.TimeUnit;

/**
 * A stretch of time that lies wholly inside a writer's call: it starts no earlier than the call,
 * and ends no later than its 202.
 *
 * <p>The stretch is kept by two clocks, and two calls overlapped only if both clocks say so. The
 * wall clock can be set back, and {@link System#nanoTime} is the same for all JVMs only until a
 * reboot.
 */
final class CallSpan {
  /** The span of a request whose history is unknown. It overlaps nothing. */
  static final CallSpan UNKNOWN = new CallSpan(0, 0, Long.MAX_VALUE, Long.MIN_VALUE);

  final long startNanos;
  final long endNanos;
  final long startMillis;
  final long endMillis;

  CallSpan(long startNanos, long endNanos, long startMillis, long endMillis) {
    this.startNanos = startNanos;
    this.endNanos = endNanos;
    this.startMillis = startMillis;
    this.endMillis = endMillis;
  }

  /** The span between two times of {@link System#nanoTime}. */
  static CallSpan between(long startNanos, long endNanos) {
    long nowMillis = System.currentTimeMillis();
    long nowNanos = System.nanoTime();
    return new CallSpan(
        startNanos,
        endNanos,
        nowMillis + TimeUnit.NANOSECONDS.toMillis(startNanos - nowNanos),
        nowMillis + TimeUnit.NANOSECONDS.toMillis(endNanos - nowNanos));
  }

  boolean overlaps(CallSpan other) {
    return startsBeforeEndOf(other) && other.startsBeforeEndOf(this);
  }

  private boolean startsBeforeEndOf(CallSpan other) {
    return startMillis < other.endMillis && startNanos - other.endNanos < 0;
  }

  /** Whether the writer is sure to be still waiting for its 202. */
  boolean includesNow() {
    long nowMillis = System.currentTimeMillis();
    long nowNanos = System.nanoTime();
    return startMillis <= nowMillis
        && nowMillis < endMillis
        && startNanos - nowNanos <= 0
        && nowNanos - endNanos < 0;
  }
}

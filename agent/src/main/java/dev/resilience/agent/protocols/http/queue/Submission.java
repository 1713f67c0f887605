package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.HeapBudget;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One request on its way from its caller to the thread that writes it to disk. Ending it and
 * waiting for it allocate nothing, so a full heap cannot leave the caller waiting or misinformed.
 */
final class Submission {
  private static final long PATIENCE_NANOS = 10_000_000_000L;
  private static final long ROOM_POLL_NANOS = 5_000_000;

  /** A body is copied into a buffer that doubles. */
  private static final int COPIES = 2;

  private static final int FIRST_LIMIT = 8 << 10;

  private final Thread caller = Thread.currentThread();
  private final long deadline = System.nanoTime() + PATIENCE_NANOS;
  private final HeapBudget.Reservation room = HeapBudget.BODIES.reserveFor(this);

  /** The writer sets this to queue the request, unless the caller has set it to leave. */
  private final AtomicBoolean decided = new AtomicBoolean();

  private volatile byte @Nullable [] body;
  private volatile @Nullable Receipt receipt;
  private volatile String refusal = "it could not be written";
  private volatile boolean ended;
  private boolean interrupted;

  /**
   * Copies the body, with room in the heap reserved beforehand. A client does not always know a
   * body's length, so this tries growing limits. Returns the length.
   */
  int copyBody(QueueWriter.Body source, long maxSize) throws NotQueuedException {
    long configured = Math.min(maxSize, StoredRequest.MAX_BODY);
    long largest = Math.min(configured, HeapBudget.BODIES.bytes / COPIES);
    for (long limit = FIRST_LIMIT; ; limit *= 8) {
      limit = Math.min(limit, largest);
      reserve(COPIES * limit);
      byte[] copy = copy(source, (int) limit);
      if (copy != null) {
        body = copy;
        return copy.length;
      }
      room.release();
      if (limit == largest) {
        throw new NotQueuedException(
            largest == configured
                ? "its body is larger than maxSize or 16 MB"
                : "its body is larger than a 32nd of the heap");
      }
    }
  }

  private static byte @Nullable [] copy(QueueWriter.Body source, int limit)
      throws NotQueuedException {
    try {
      return source.copy(limit);
    } catch (IOException | IllegalArgumentException e) {
      throw new NotQueuedException("its body cannot be read");
    }
  }

  private void reserve(long bytes) throws NotQueuedException {
    while (!room.tryGrow(bytes)) {
      if (System.nanoTime() - deadline > 0) {
        throw new NotQueuedException("other bodies take all the memory that the agent may use");
      }
      park(ROOM_POLL_NANOS);
    }
  }

  private void park(long nanos) {
    interrupted |= Thread.interrupted();
    LockSupport.parkNanos(nanos);
  }

  /** The caller waits here. If this throws, the request will never be delivered. */
  Receipt await() throws NotQueuedException {
    while (!ended) {
      long left = deadline - System.nanoTime();
      if (left <= 0 && tryDecide()) {
        throw QueueWriter.stalled();
      }
      park(left > 0 ? left : PATIENCE_NANOS);
    }
    Receipt stored = receipt;
    if (stored == null) {
      throw new NotQueuedException(refusal);
    }
    return stored;
  }

  /**
   * The caller calls this last, whatever happened. It gets back an interrupt that came meanwhile.
   */
  void leave() {
    tryDecide();
    body = null;
    room.release();
    if (interrupted) {
      caller.interrupt();
    }
  }

  /** Returns null if the caller has left. */
  byte @Nullable [] body() {
    return body;
  }

  boolean tryDecide() {
    return decided.compareAndSet(false, true);
  }

  /** Says that the request is in the queue. */
  void setReceipt(Receipt stored) {
    receipt = stored;
  }

  void setRefusal(String reason) {
    refusal = reason;
  }

  /** The writer calls this last, whatever happened. */
  void end() {
    ended = true;
    LockSupport.unpark(caller);
  }
}

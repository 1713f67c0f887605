package dev.resilience.agent.guard.deadline;

import dev.resilience.agent.spi.BlockedSocket;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The socket that one thread is blocked on. Closing it and leaving it exclude each other, so a
 * socket that has gone back to a pool is never closed.
 */
public final class SocketSlot {

  private static final Object CLOSING = new Object();
  private static final Object CLOSED = new Object();

  private final AtomicReference<@Nullable Object> slot = new AtomicReference<>();

  /** Whether a stop ended the thread's last operation. Only that thread reads and writes it. */
  public boolean lastWasStopped;

  /** Returns false if the thread is already in an operation, of which this one is a part. */
  public boolean enter(BlockedSocket socket) {
    return slot.compareAndSet(null, socket);
  }

  /** Returns whether the socket was closed meanwhile. */
  public boolean leave() {
    while (true) {
      Object seen = slot.get();
      if (seen != CLOSING && slot.compareAndSet(seen, null)) {
        return seen == CLOSED;
      }
      LockSupport.parkNanos(Watch.CLAIM_NANOS);
    }
  }

  /**
   * Closes the socket if the thread is on one and the caller agrees. The thread cannot leave the
   * socket while the caller decides.
   */
  boolean closeIf(Predicate<BlockedSocket> agrees) {
    Object seen = slot.get();
    if (!(seen instanceof BlockedSocket) || !slot.compareAndSet(seen, CLOSING)) {
      return false;
    }
    boolean closes = false;
    try {
      closes = agrees.test((BlockedSocket) seen);
      if (closes) {
        ((BlockedSocket) seen).close();
      }
    } finally {
      slot.set(closes ? CLOSED : seen);
    }
    return closes;
  }
}

package dev.resilience.agent.guard.deadline;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps the agent's interrupts apart from the application's. Ours end one wait and are then taken
 * back, and the application's are kept.
 */
public final class Interrupts {
  /** The threads that we have interrupted in a call that has not ended yet. */
  private static final Map<Thread, Sent> OUTSTANDING = new ConcurrentHashMap<>();

  private Interrupts() {}

  /** Its monitor is held while we interrupt the thread, and while the thread clears its flag. */
  private static final class Sent {
    final Stop stop;
    volatile int times;
    volatile boolean applicationInterruptedToo;

    /** Whether the thread has entered code that an interrupt would harm since the last look. */
    volatile boolean hasMovedOn;

    Sent(Stop stop) {
      this.stop = stop;
    }
  }

  /**
   * Interrupts the thread if it is still in the wait where it was seen, and returns whether it did.
   *
   * @param beforehand runs only if the thread is about to be interrupted
   */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  static boolean send(Thread thread, Stop stop, ThreadPosition seen, Runnable beforehand) {
    OUTSTANDING.putIfAbsent(thread, new Sent(stop));
    Sent sent = Objects.requireNonNull(OUTSTANDING.get(thread));
    sent.hasMovedOn = false;
    // This look comes after the entry is there, so a thread that moves on later finds the entry.
    if (!seen.isUnchanged()) {
      return false;
    }
    synchronized (sent) {
      if (sent.hasMovedOn || !ThreadPosition.waits(thread) || thread.isInterrupted()) {
        return false;
      }
      beforehand.run();
      sent.times++;
      thread.interrupt();
      return true;
    }
  }

  /**
   * Is told of every interrupt before it lands, and returns whether it may. Code that catches our
   * interrupt often sets the flag again, which would hit whatever its finally blocks use. So that
   * is let through only once we have had to interrupt twice, as in a loop that ends on the flag
   * alone.
   */
  public static boolean mayLand(Thread target) {
    Sent sent = OUTSTANDING.isEmpty() ? null : OUTSTANDING.get(target);
    if (sent == null || Thread.holdsLock(sent)) {
      return true;
    }
    if (target != Thread.currentThread()) {
      sent.applicationInterruptedToo = true;
    }
    return sent.applicationInterruptedToo || sent.times != 1;
  }

  /**
   * Is called before the current thread enters code that an interrupt would harm. It takes our
   * interrupt off the thread, and calls off one that is about to be sent.
   */
  public static void clearOurs() {
    Sent sent = OUTSTANDING.isEmpty() ? null : OUTSTANDING.get(Thread.currentThread());
    if (sent != null) {
      synchronized (sent) {
        sent.hasMovedOn = true;
        // The flag is cleared first, so that another's interrupt either is noticed or lands later.
        if (sent.times > 0 && Thread.interrupted() && sent.applicationInterruptedToo) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  /** Waits, for two seconds at most, until every call that we have interrupted has ended. */
  public static void awaitNoneOutstanding() {
    for (int look = 0; look < 200 && !OUTSTANDING.isEmpty(); look++) {
      LockSupport.parkNanos(10_000_000);
    }
  }

  /** Is called by the thread as it leaves the work that was being stopped. */
  static void takeBack(Stop stop) {
    Thread thread = Thread.currentThread();
    Sent sent = OUTSTANDING.get(thread);
    clearOurs();
    if (sent != null && sent.stop == stop) {
      OUTSTANDING.remove(thread);
      if (sent.times > 0 && sent.applicationInterruptedToo) {
        thread.interrupt(); // The wait that we ended may have used up both interrupts.
      }
    }
  }
}

package dev.resilience.agent.runtime;

import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/**
 * Tells a busy JVM from an idle one, so that the threads which poll can rest in an idle one. A JVM
 * is busy while guarded calls run or classes load, and for a moment after that.
 */
public final class Activity {
  private static final long BUSY_PAUSE_NANOS = 100_000_000;
  private static final long IDLE_AFTER_NANOS = 2_000_000_000;

  private volatile long notedAt = System.nanoTime();

  /** Is replaced under this object's monitor. */
  private volatile Thread[] pollers = {};

  /** Has this thread's rest end when the JVM becomes busy. */
  public synchronized void addPoller(Thread thread) {
    Thread[] more = Arrays.copyOf(pollers, pollers.length + 1);
    more[pollers.length] = thread;
    pollers = more;
  }

  /**
   * Notes that the JVM is busy. It allocates nothing and loads no class, so a transformer may call
   * it.
   */
  public void note() {
    long now = System.nanoTime();
    long quietNanos = now - notedAt;
    if (quietNanos > BUSY_PAUSE_NANOS) { // Many threads call this, and most need not write.
      notedAt = now;
    }
    if (quietNanos > IDLE_AFTER_NANOS) {
      for (Thread poller : pollers) {
        LockSupport.unpark(poller);
      }
    }
  }

  /** Waits between two polls: for a tenth of a second, or for this long if the JVM is idle. */
  public void pause(long idleNanos) {
    Threads.pause(System.nanoTime() - notedAt > IDLE_AFTER_NANOS ? idleNanos : BUSY_PAUSE_NANOS);
  }
}

package dev.resilience.agent.guard.drive;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Something that a thread has and others may wait for: a transaction, a lock or a pooled
 * connection. The calls of such a thread stay on it, and do not wait for an open breaker.
 */
public final class Hold {
  private final AtomicInteger holdsOfThread;
  private final AtomicBoolean released = new AtomicBoolean();

  Hold(CallStack stack) {
    holdsOfThread = stack.holds;
    holdsOfThread.incrementAndGet();
  }

  /** Notes that the current thread holds one more thing. */
  public static Hold take() {
    return new Hold(CallStack.current());
  }

  /** May be called on any thread. Only the first call counts. */
  public void release() {
    if (released.compareAndSet(false, true)) {
      holdsOfThread.decrementAndGet();
    }
  }
}

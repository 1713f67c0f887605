package dev.resilience.agent.guard.deadline;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps the agent's interrupts apart from the application's: ours are taken back, theirs kept. */
public final class Interrupts {
  /** The threads that we have interrupted, and whether anyone else has since. */
  private static final Map<Thread, Boolean> OUTSTANDING = new ConcurrentHashMap<>();

  private static final ThreadLocal<Boolean> SENDING = new ThreadLocal<>();

  private Interrupts() {}

  static void send(Thread thread) {
    OUTSTANDING.putIfAbsent(thread, false);
    SENDING.set(true);
    try {
      thread.interrupt();
    } finally {
      SENDING.remove();
    }
  }

  /** Is told of every interrupt before it lands. A thread's own only passes ours on. */
  public static void noticed(Thread target) {
    if (!OUTSTANDING.isEmpty() && target != Thread.currentThread() && SENDING.get() == null) {
      OUTSTANDING.replace(target, true);
    }
  }

  /** Takes our interrupt off the current thread, if it has one. */
  public static void takeBack() {
    Thread thread = Thread.currentThread();
    if (OUTSTANDING.containsKey(thread)) {
      // Cleared before removing, so that another's interrupt either is noticed or lands later.
      Thread.interrupted();
      if (Boolean.TRUE.equals(OUTSTANDING.remove(thread))) {
        thread.interrupt();
      }
    }
  }
}

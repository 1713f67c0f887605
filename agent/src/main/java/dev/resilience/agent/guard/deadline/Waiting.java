package dev.resilience.agent.guard.deadline;

import java.util.Arrays;
import java.util.List;

/** Tells whether an interrupt would end a thread's wait, and do nothing else. */
final class Waiting {
  /** These put the interrupt back and carry on, into code that may use a channel. */
  private static final List<String> UNINTERRUPTIBLE =
      Arrays.asList(
          "lock",
          "join",
          "readLock",
          "writeLock",
          "acquireUninterruptibly",
          "awaitUninterruptibly",
          "arriveAndAwaitAdvance");

  /** An interrupt can close the file of an embedded database, for every connection. */
  private static final List<String> EMBEDDED_DATABASES =
      Arrays.asList("org.h2.", "org.hsqldb.", "org.apache.derby.", "org.sqlite.");

  private Waiting() {}

  static boolean isInterruptible(Thread thread) {
    if (!waits(thread) || thread.isInterrupted()) {
      return false;
    }
    for (StackTraceElement frame : thread.getStackTrace()) {
      String type = frame.getClassName();
      if (type.startsWith("java.util.concurrent.")
          && UNINTERRUPTIBLE.contains(frame.getMethodName())) {
        return false;
      }
      for (String database : EMBEDDED_DATABASES) {
        if (type.startsWith(database)) {
          return false;
        }
      }
    }
    return waits(thread);
  }

  private static boolean waits(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }
}

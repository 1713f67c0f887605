package dev.resilience.agent.guard.deadline;

import dev.resilience.agent.runtime.StaticInitializers;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.FragileCode;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.spi.WovenMethod;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a thread is at one moment, as far as that decides how its work may be stopped. */
final class ThreadPosition {
  /** These put an interrupt back and carry on. */
  private static final List<String> UNINTERRUPTIBLE =
      Arrays.asList(
          "lock",
          "join",
          "readLock",
          "writeLock",
          "acquireUninterruptibly",
          "awaitUninterruptibly",
          "arriveAndAwaitAdvance");

  /** A frame of these lies below each attempt and fallback that the agent itself begins. */
  private static final String DRIVERS = "dev.resilience.agent.guard.drive.";

  private final Thread thread;
  private final Stoppable work;
  private final StackTraceElement[] trace;

  /** A wait that began only after the trace was taken may be anywhere. */
  private final boolean wasWaiting;

  ThreadPosition(Thread thread, Stoppable work) {
    this.thread = thread;
    this.work = work;
    this.wasWaiting = waits(thread);
    this.trace = thread.getStackTrace();
  }

  /** Whether the thread is still at this place. It takes another stack trace. */
  boolean isUnchanged() {
    return Arrays.equals(trace, thread.getStackTrace());
  }

  boolean isInStaticInitializer() {
    return StaticInitializers.areIn(trace);
  }

  /** Whether it waits for something that another thread is to do, which a sleep does not. */
  boolean awaitsAnotherThread() {
    return waits(thread) && trace.length > 0 && !trace[0].getMethodName().startsWith("sleep");
  }

  /**
   * The library whose shared connection the application's code has called into, if any. One that
   * has itself called that code, as a broker's client calls a listener, is not at risk.
   */
  @Nullable FragileCode sharedConnection() {
    for (int i = 0; (work instanceof ApplicationCode) && i < trace.length; i++) {
      FragileCode library = FragileCode.at(trace[i]);
      if (library != null && library.harm == FragileCode.Harm.INTERRUPT_OR_CLOSED_SOCKET) {
        return library;
      }
      if (beganAt(trace[i]) || trace[i].getClassName().startsWith(DRIVERS)) {
        break;
      }
    }
    return null;
  }

  /** Whether an interrupt would end the thread's wait, and do nothing else. */
  boolean isInterruptible() {
    for (StackTraceElement frame : trace) {
      FragileCode library = FragileCode.at(frame);
      if ((library != null && library.harm == FragileCode.Harm.INTERRUPT)
          || (frame.getClassName().startsWith("java.util.concurrent.")
              && UNINTERRUPTIBLE.contains(frame.getMethodName()))) {
        return false;
      }
    }
    return wasWaiting && waits(thread) && !thread.isInterrupted();
  }

  static boolean waits(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  /** Whether a stack frame is that of the woven method in which the work began. */
  private boolean beganAt(StackTraceElement frame) {
    WovenMethod woven = work instanceof Operation ? ((Operation) work).woven : null;
    return woven != null
        && frame.getMethodName().equals(woven.name())
        && frame.getClassName().equals(woven.className());
  }
}

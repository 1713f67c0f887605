package dev.resilience.agent.guard.drive;

import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Gives back the permits of calls whose exit never ran, because their thread ran out of stack or
 * memory there. The thread does so itself at its next guarded call, but it may have died or may sit
 * idle in a pool.
 */
public final class LostCalls {
  /** A thread has one stack, so there is one list of them. */
  public static final LostCalls ALL = new LostCalls();

  /** Short-lived threads can come faster than the sweeps, so each of these many brings one. */
  private static final int THREADS_BETWEEN_SWEEPS = 1024;

  private final Queue<FrameStack> stacks = new ConcurrentLinkedQueue<>();
  private final AtomicInteger untilSweep = new AtomicInteger(THREADS_BETWEEN_SWEEPS);
  private final AtomicBoolean sweeping = new AtomicBoolean();

  void follow(FrameStack stack) {
    stacks.add(stack);
    if (untilSweep.decrementAndGet() == 0) {
      sweep(false);
    }
  }

  /** Is called about once a second. */
  public void sweep() {
    sweep(true);
  }

  private void sweep(boolean idleThreadsToo) {
    if (!sweeping.compareAndSet(false, true)) {
      return;
    }
    int alive = 0;
    try {
      for (Iterator<FrameStack> all = stacks.iterator(); all.hasNext(); ) {
        FrameStack stack = all.next();
        if (!stack.thread.isAlive()) {
          releaseAll(stack);
          all.remove();
        } else {
          alive++;
          if (idleThreadsToo) {
            releaseIfLost(stack);
          }
        }
      }
    } finally {
      untilSweep.set(Math.max(THREADS_BETWEEN_SWEEPS, alive));
      sweeping.set(false);
    }
  }

  private static void releaseAll(FrameStack stack) {
    for (Frame frame = stack.top; frame != null; frame = frame.parent) {
      frame.releaseHoldings();
    }
  }

  /**
   * A frame is also marked as left for an instant at each ordinary exit, but its thread does not
   * wait in that instant. A lost frame has to be seen under a waiting thread at two sweeps in a
   * row.
   */
  private static void releaseIfLost(FrameStack stack) {
    synchronized (stack) {
      Frame top = stack.top;
      boolean looksLost = top != null && top.left && isWaiting(stack.thread) && top.left;
      if (looksLost && stack.suspectedLost == top) {
        for (Frame frame = top; frame != null && frame.left; frame = frame.parent) {
          frame.releaseHoldings();
        }
      }
      stack.suspectedLost = looksLost ? top : null;
    }
  }

  private static boolean isWaiting(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }
}

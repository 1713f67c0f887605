package dev.resilience.agent.guard.deadline;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Scheduler;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Has the watchdog look at work that has a slow threshold or a deadline. A watch is reused, and a
 * look that is already scheduled serves later work too, so a busy thread schedules about one timer
 * a second rather than one a call.
 *
 * <p>The watchdog claims the watch before it reads the times or acts, and {@link #disarm} waits for
 * that claim to end. So nothing that the watchdog does can hit the next call.
 */
public final class Watch {
  /** Is called on the watchdog's thread, under its claim. */
  public interface Watched {
    void onSlow();

    /** When the work becomes slow, if its progress has put that off. */
    default long laterSlowAt() {
      return Long.MIN_VALUE;
    }

    /** Returns when to be called again, or {@link Environment#NEVER}. */
    long onDeadline(long now);
  }

  /** About how long the watchdog holds a claim. */
  static final long CLAIM_NANOS = 50_000;

  private static final int IDLE = 0;
  private static final int ARMED = 1;
  private static final int CLAIMED = 2;

  /** Bounds how long a look keeps the watch of a finished call alive. */
  private static final long LOOK_AHEAD_NANOS = 1_000_000_000;

  private static final AtomicIntegerFieldUpdater<Watch> STATE =
      AtomicIntegerFieldUpdater.newUpdater(Watch.class, "state");
  private static final AtomicReferenceFieldUpdater<Watch, Look> NEXT_LOOK =
      AtomicReferenceFieldUpdater.newUpdater(Watch.class, Look.class, "nextLook");

  private volatile int state;
  private volatile @Nullable Look nextLook;

  /** The owner writes these three fields while idle, and the watchdog while it has its claim. */
  private @Nullable Watched watched;

  private long slowAt;

  private long deadline;

  /** Only the thread that owns the watch uses this field. */
  private boolean armed;

  public void arm(Scheduler scheduler, Watched work, long slowAt, long deadline) {
    long due = Math.min(slowAt, deadline);
    if (due != Environment.NEVER) {
      if (watched != work) { // Storing a reference costs a write barrier.
        watched = work;
      }
      this.slowAt = slowAt;
      this.deadline = deadline;
      armed = true;
      state = ARMED;
      Look pending = nextLook;
      if (pending == null || pending.at > due) {
        lookBy(scheduler, due);
      }
    }
  }

  public void disarm() {
    disarmUntilNextCall();
    watched = null;
  }

  /** Does the same, but keeps the object that it watched, which will be watched again. */
  public void disarmUntilNextCall() {
    if (armed) {
      while (!STATE.compareAndSet(this, ARMED, IDLE)) {
        LockSupport.parkNanos(CLAIM_NANOS);
      }
      armed = false;
    }
  }

  /** Returns once the watchdog has finished whatever it had begun. */
  public void awaitQuiet() {
    while (state == CLAIMED) {
      LockSupport.parkNanos(CLAIM_NANOS);
    }
  }

  private void lookBy(Scheduler scheduler, long due) {
    for (Look pending = nextLook; pending == null || pending.at > due; pending = nextLook) {
      long now = scheduler.now();
      Look look = new Look(scheduler, Math.min(due, now + LOOK_AHEAD_NANOS));
      if (NEXT_LOOK.compareAndSet(this, pending, look)) {
        try {
          Future<?> unused = scheduler.schedule(look.at - now, look);
        } catch (VirtualMachineError outOfStackOrMemory) {
          look.at = Environment.NEVER;
          throw outOfStackOrMemory;
        }
        scheduler.leaveOutPausesUntil(look.at);
        return;
      }
    }
  }

  private final class Look implements Runnable {
    final Scheduler scheduler;

    /**
     * This becomes NEVER if no timer could be set, so that later work does not rely on the look.
     */
    volatile long at;

    /** Stays set, since the watchdog runs a look again that has met a full heap. */
    private boolean isDue;

    Look(Scheduler scheduler, long at) {
      this.scheduler = scheduler;
      this.at = at;
    }

    @Override
    public void run() {
      // In this order: an owner that arms after the claim has failed sees no look, and asks again.
      isDue |= NEXT_LOOK.compareAndSet(Watch.this, this, null);
      if (!isDue || !STATE.compareAndSet(Watch.this, ARMED, CLAIMED)) {
        return;
      }
      long due = scheduler.now() + Stop.RETRY_NANOS; // This stands if the look runs out of memory.
      try {
        Watched work = Objects.requireNonNull(watched);
        long now = scheduler.now();
        if (now >= slowAt) {
          slowAt = Math.max(slowAt, work.laterSlowAt());
        }
        if (now >= slowAt && slowAt < deadline) {
          slowAt = Environment.NEVER;
          work.onSlow();
        }
        if (now >= deadline) {
          slowAt = Environment.NEVER;
          deadline = work.onDeadline(now);
        }
        due = Math.min(slowAt, deadline);
      } finally {
        state = ARMED;
        if (due != Environment.NEVER) {
          lookBy(scheduler, due);
        }
      }
    }
  }
}

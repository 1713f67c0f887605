package dev.resilience.agent.runtime;

import java.util.PriorityQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs timers on one thread. A timer's task must not block or run the application's code. A task
 * that finds the heap full is run again a moment later, so it must be safe to repeat.
 *
 * <p>The JDK's scheduler would not do: its thread allocates in order to wait, so a full heap ends
 * it. Here a caller hands over a timer in one atomic step, which a stack overflow cannot leave half
 * done, and only the watchdog's own thread touches the queue.
 */
public final class Watchdog {
  private static final long LONGEST_SLEEP_NANOS = 250_000_000;

  /** A resident thread with no timer sleeps this long, unless a new timer wakes it. */
  private static final long RESIDENT_SLEEP_NANOS = 60_000_000_000L;

  private static final int SMALLEST_PURGE = 1024;
  private static final long ROOM_CHECK_NANOS = 20_000_000;
  private static final int ROOM_BYTES = 64 << 10;

  /** A collector cannot use all that it reports as free, so this is far more than is needed. */
  private static final long LITTLE_HEAP = Runtime.getRuntime().maxMemory() / 8;

  private final Events events;

  /** The timers that the thread has not seen yet, linked from the newest. */
  private final AtomicReference<@Nullable Timer> arrivals = new AtomicReference<>();

  private volatile long wakeAt;
  private volatile boolean resident;

  /** Changes under this object's monitor. Null while no thread runs. */
  private volatile @Nullable Thread thread;

  /** Only the running thread uses these four. */
  private final PriorityQueue<Timer> queue = new PriorityQueue<>();

  private @Nullable Timer unqueued;
  private int purgeAtSize = SMALLEST_PURGE;
  private long roomSeenAt = System.nanoTime();

  /** It is volatile so that the compiler does not leave the allocation out. */
  @SuppressWarnings("UnusedVariable")
  private volatile byte @Nullable [] room;

  Watchdog(Events events) {
    this.events = events;
  }

  Future<?> schedule(Runnable task, long delayNanos) {
    Timer timer = new Timer(task, delayNanos);
    long due = timer.due;
    do {
      timer.next = arrivals.get();
    } while (!arrivals.compareAndSet(timer.next, timer));
    Thread running = thread;
    if (running == null) {
      startIfNeeded();
    } else if (due - wakeAt < 0) {
      LockSupport.unpark(running);
    }
    return timer;
  }

  /** A resident thread does not end when it is idle. */
  void setResident(boolean stays) {
    resident = stays;
    LockSupport.unpark(thread);
    startIfNeeded();
  }

  /** If the JVM cannot start a thread now, the timers wait for the next call of this method. */
  synchronized void startIfNeeded() {
    if (thread == null && (resident || arrivals.get() != null)) {
      try {
        Thread started = Threads.lasting("watchdog", this::run);
        started.start();
        thread = started;
      } catch (VirtualMachineError noThreadNow) {
        // The housekeeper tries again.
      }
    }
  }

  private void run() {
    synchronized (this) { // Waits until the starter has published this thread.
      if (!Thread.currentThread().equals(thread)) {
        return;
      }
    }
    long busyAt = System.nanoTime();
    while (true) {
      queueArrivals();
      long now = System.nanoTime();
      Timer first = queue.peek();
      if (first != null) {
        busyAt = now;
      } else if (!resident && now - busyAt > Threads.IDLE_NANOS && tryEnd()) {
        return;
      }
      if (first == null) {
        sleep(now, resident ? RESIDENT_SLEEP_NANOS : LONGEST_SLEEP_NANOS);
      } else if (first.due - now <= 0 || first.isDone()) {
        requireRoom(now);
        fire(queue.remove());
      } else {
        sleep(now, Math.min(LONGEST_SLEEP_NANOS, first.due - now));
      }
    }
  }

  private void queueArrivals() {
    if (unqueued == null) {
      unqueued = arrivals.getAndSet(null);
    }
    for (Timer timer = unqueued; timer != null; timer = unqueued) {
      if (!timer.isDone()) {
        queue.add(timer); // If the heap is full, the timer stays among the unqueued.
      }
      unqueued = timer.next;
      timer.next = null;
    }
    if (queue.size() >= purgeAtSize) {
      Timer[] all = queue.toArray(new Timer[0]);
      queue.clear();
      for (Timer timer : all) {
        if (!timer.isDone()) {
          queue.add(timer);
        }
      }
      purgeAtSize = Math.max(SMALLEST_PURGE, 2 * queue.size());
    }
  }

  /** The order ensures that a caller sees the new time to wake, or that its timer is seen here. */
  private void sleep(long now, long nanos) {
    wakeAt = now + nanos;
    if (arrivals.get() == null) {
      Threads.pause(nanos);
    }
  }

  /** The order ensures that a caller sees that no thread runs, or that its timer is seen here. */
  private synchronized boolean tryEnd() {
    thread = null;
    if (arrivals.get() != null || resident) {
      thread = Thread.currentThread();
    }
    return thread == null;
  }

  /**
   * Throws an OutOfMemoryError while the heap is full, so that the timers wait. A timeout that ran
   * out of heap halfway could leave its caller waiting for ever.
   */
  private void requireRoom(long now) {
    if (now - roomSeenAt > ROOM_CHECK_NANOS) {
      if (HeapBudget.freeHeap() < LITTLE_HEAP) {
        room = new byte[ROOM_BYTES];
        room = null;
      }
      roomSeenAt = now;
    }
  }

  private void fire(Timer timer) {
    Runnable task = timer.task;
    if (task == null) {
      return;
    }
    try {
      task.run();
    } catch (Throwable fault) {
      if (Events.isLackOfMemory(fault)) {
        timer.due = System.nanoTime() + Threads.RECOVERY_NANOS;
        queue.add(timer); // It takes the place that it has just left, so the queue need not grow.
        return;
      }
      events.fault("resilience-watchdog", fault);
    }
    timer.finish();
  }

  /** A task and its time. Once cancelled it lets go of the task, though it may still be queued. */
  private static final class Timer extends FutureTask<Boolean> implements Comparable<Timer> {
    /** Keeps differences between times from overflowing. */
    private static final long LONGEST_DELAY = Long.MAX_VALUE / 4;

    volatile @Nullable Runnable task;
    long due;
    @Nullable Timer next;

    Timer(Runnable task, long delayNanos) {
      super(Boolean.TRUE::booleanValue);
      this.task = task;
      this.due = System.nanoTime() + Math.max(0, Math.min(LONGEST_DELAY, delayNanos));
    }

    void finish() {
      set(true);
    }

    @Override
    protected void done() {
      task = null;
    }

    @Override
    public int compareTo(Timer other) {
      return Long.signum(due - other.due);
    }
  }
}

package dev.resilience.agent.guard.stats;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Counts the calls in flight, and knows the age of the oldest without keeping any of them. Calls
 * that began between the same two ticks form a group, which has one count and one age.
 */
final class InFlight {
  private static final int GROUPS = 8;

  private final AtomicIntegerArray counts = new AtomicIntegerArray(GROUPS);

  /** For each group, the time since it last took a call. This object's monitor guards it. */
  private final long[] ageNanos = new long[GROUPS];

  /** The group that new calls join. */
  private volatile int open;

  /** Has a bit for the open group, and for each other that had calls at the last tick. */
  private volatile int used = 1;

  /** Returns the call's group, to give to {@link #leave}. */
  int enter() {
    int group = open;
    counts.incrementAndGet(group);
    return group;
  }

  void leave(int group) {
    counts.decrementAndGet(group);
  }

  /** Every timed call asks, so this reads only the groups in use. That is nearly always one. */
  int count() {
    int count = 0;
    for (int groups = used; groups != 0; groups &= groups - 1) {
      count += counts.get(Integer.numberOfTrailingZeros(groups));
    }
    return count;
  }

  /** If every group has calls, the open one stays open, which only makes its calls seem younger. */
  synchronized void tick(long nanosSinceLastTick) {
    int empty = -1;
    int inUse = 1 << open;
    for (int group = 0; group < GROUPS; group++) {
      boolean isEmpty = counts.get(group) == 0;
      ageNanos[group] = isEmpty || group == open ? 0 : ageNanos[group] + nanosSinceLastTick;
      empty = isEmpty ? group : empty;
      inUse |= isEmpty ? 0 : 1 << group;
    }
    int next = empty >= 0 && counts.get(open) > 0 ? empty : open;
    used = inUse | 1 << next;
    open = next;
  }

  /** The least that the oldest call has run; 0 if there is none. */
  synchronized long oldestNanos() {
    long oldest = 0;
    for (int group = 0; group < GROUPS; group++) {
      oldest = Math.max(oldest, counts.get(group) > 0 ? ageNanos[group] : 0);
    }
    return oldest;
  }
}

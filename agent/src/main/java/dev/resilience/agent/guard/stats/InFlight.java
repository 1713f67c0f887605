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

  /** Returns the call's group, to give to {@link #leave}. */
  int enter() {
    int group = open;
    counts.incrementAndGet(group);
    return group;
  }

  void leave(int group) {
    counts.decrementAndGet(group);
  }

  int count() {
    int count = 0;
    for (int group = 0; group < GROUPS; group++) {
      count += counts.get(group);
    }
    return count;
  }

  /** If every group has calls, the open one stays open, which only makes its calls seem younger. */
  synchronized void tick(long nanosSinceLastTick) {
    int empty = -1;
    for (int group = 0; group < GROUPS; group++) {
      boolean isEmpty = counts.get(group) == 0;
      ageNanos[group] = isEmpty || group == open ? 0 : ageNanos[group] + nanosSinceLastTick;
      empty = isEmpty ? group : empty;
    }
    if (empty >= 0 && counts.get(open) > 0) {
      open = empty;
    }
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

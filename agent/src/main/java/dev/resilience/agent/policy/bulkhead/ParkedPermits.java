package dev.resilience.agent.policy.bulkhead;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Places where threads leave a permit between their calls, each on a cache line of its own, so that
 * threads on one bulkhead do not write the same memory. Once closed, it is never used again.
 */
final class ParkedPermits {
  private static final int PLACES = 16;

  /** 128 bytes. The first stretch is left empty, since it shares a line with the array's length. */
  private static final int SPACING = 32;

  private static final int EMPTY = 0;
  private static final int PARKED = 1;
  private static final int CLOSED = 2;

  private final AtomicIntegerArray places = new AtomicIntegerArray((PLACES + 2) * SPACING);

  private static int index(long place) {
    return (1 + (int) (place & (PLACES - 1))) * SPACING;
  }

  boolean tryTake() {
    return places.compareAndSet(index(Thread.currentThread().getId()), PARKED, EMPTY);
  }

  boolean tryPark() {
    return places.compareAndSet(index(Thread.currentThread().getId()), EMPTY, PARKED);
  }

  int count() {
    int parked = 0;
    for (int place = 0; place < PLACES; place++) {
      parked += places.get(index(place)) == PARKED ? 1 : 0;
    }
    return parked;
  }

  /** Returns how many permits were parked. */
  int close() {
    int parked = 0;
    for (int place = 0; place < PLACES; place++) {
      parked += places.getAndSet(index(place), CLOSED) == PARKED ? 1 : 0;
    }
    return parked;
  }
}

package dev.resilience.agent.policy.bulkhead;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A count of permits in use, held against a limit, and a line of callers that wait for one.
 *
 * <p>While threads contend for the count and there is room to spare, they park permits between
 * calls instead of giving them back. The count includes those, so parking ends before a call is
 * turned away or waits, and before the limit is changed or exceeded.
 */
public final class Bulkhead {
  private static final long ONE_WAITER = 1L << 32;
  private static final AtomicLongFieldUpdater<Bulkhead> COUNTS =
      AtomicLongFieldUpdater.newUpdater(Bulkhead.class, "counts");

  /** A waiter's callback may release at once, and so wake the next one on the same stack. */
  private static final int MAX_NESTED_HANDOVERS = 16;

  /**
   * Waiters in the high half, permits in use in the low half. Being one word, a release sees every
   * waiter that did not see the release, so no wake-up is lost.
   */
  private volatile long counts;

  private volatile int limit;

  /**
   * Oldest first. This object's monitor guards it, the count of waiters, and {@link #handovers}.
   * Most bulkheads never have a waiter, so both collections are made for the first.
   */
  private Set<Waiter> line = Collections.emptySet();

  /** How many handovers each thread is in the middle of. */
  private Map<Thread, Integer> handovers = Collections.emptyMap();

  /** Null unless permits are being parked. Both change under the monitor. */
  private volatile @Nullable ParkedPermits parked;

  /** Odd from before parking starts until every parked permit is back in the count. */
  private volatile int parkings;

  public Bulkhead(int limit) {
    this.limit = limit;
  }

  /** Takes a permit if one is free that no waiter has a claim to. */
  public boolean tryAcquire() {
    ParkedPermits places = parked;
    if (places != null && places.tryTake()) {
      return true;
    }
    while (true) {
      long seen = counts;
      if (isFull(seen)) {
        if (isReallyFull()) {
          return false;
        }
      } else if (COUNTS.compareAndSet(this, seen, seen + 1)) {
        // Adding first and taking it back would turn others away for a permit that nobody holds.
        return true;
      } else if (parked == null && inUse(seen) < limit / 2) {
        startParking();
      }
    }
  }

  private boolean isFull(long seen) {
    return inUse(seen) >= limit - waiting(seen);
  }

  /** Whether it was full at a moment when no permit was parked. */
  private boolean isReallyFull() {
    int before = parkings;
    if (before % 2 != 0) {
      stopParking();
      return false;
    }
    return isFull(counts) && parkings == before;
  }

  synchronized void startParking() {
    if (parked == null && line.isEmpty() && inUse(counts) <= limit) {
      ParkedPermits places = new ParkedPermits();
      parkings++;
      parked = places;
    }
  }

  /** Nobody waits while permits are parked, so there is nobody to hand them to. */
  private synchronized void stopParking() {
    ParkedPermits places = parked;
    if (places != null) {
      COUNTS.addAndGet(this, -places.close());
      parked = null;
      parkings++;
    }
  }

  /** Takes a permit even if that goes over the limit. */
  public void forceAcquire() {
    if (inUse(COUNTS.incrementAndGet(this)) > limit) {
      stopParking();
    }
  }

  /** Gives back a permit that the caller holds. */
  public void release() {
    if (giveBack()) {
      handOver();
    }
  }

  /** The first half of {@link #release}. Returns whether {@link #handOver} has to follow. */
  public boolean giveBack() {
    ParkedPermits places = parked;
    return (places == null || !places.tryPark()) && COUNTS.decrementAndGet(this) >= ONE_WAITER;
  }

  /**
   * Joins the line. The future completes once the waiter holds a permit, on the thread that freed
   * it, with no monitor held. A waiter gives up with {@code cancel(false)}; if that returns false,
   * it holds the permit after all.
   */
  public CompletableFuture<Void> enqueue() {
    Waiter waiter = new Waiter();
    if (tryAcquire()) {
      waiter.complete(null);
      return waiter;
    }
    synchronized (this) {
      stopParking();
      boolean hasHadWaiter = line instanceof LinkedHashSet;
      if (!hasHadWaiter) {
        handovers = new HashMap<>();
        line = new LinkedHashSet<>();
      }
      line.add(waiter);
      COUNTS.addAndGet(this, ONE_WAITER);
    }
    handOver();
    return waiter;
  }

  /** Permits that are out stay out; under a lower limit, none is given until enough are back. */
  public void setLimit(int newLimit) {
    synchronized (this) {
      stopParking();
      limit = newLimit;
    }
    if (waiting() > 0) {
      handOver();
    }
  }

  public int limit() {
    return limit;
  }

  /** It may be a little off while threads come and go. */
  public int inUse() {
    ParkedPermits places = parked;
    return Math.max(0, inUse(counts) - (places == null ? 0 : places.count()));
  }

  private static int inUse(long counts) {
    return (int) counts;
  }

  public int waiting() {
    return waiting(counts);
  }

  private static int waiting(long counts) {
    return (int) (counts >> 32);
  }

  /** Gives the free permits to those who wait for one. */
  public void handOver() {
    Thread thread = Thread.currentThread();
    int depth;
    synchronized (this) {
      depth = handovers.getOrDefault(thread, 0);
      if (line.isEmpty() || depth == MAX_NESTED_HANDOVERS) {
        return; // Nobody waits, or the loop further up this stack takes over.
      }
      handovers.put(thread, depth + 1);
    }
    try {
      for (Waiter next = takePermitForNext(); next != null; next = takePermitForNext()) {
        if (!next.complete(null)) {
          COUNTS.decrementAndGet(this); // It gave up just now.
        }
      }
    } finally {
      synchronized (this) {
        if (depth == 0) {
          handovers.remove(thread);
        } else {
          handovers.put(thread, depth);
        }
      }
    }
  }

  private synchronized @Nullable Waiter takePermitForNext() {
    while (true) {
      long seen = counts;
      if (line.isEmpty() || inUse(seen) >= limit) {
        return null;
      }
      if (COUNTS.compareAndSet(this, seen, seen - ONE_WAITER + 1)) {
        Waiter next = line.iterator().next();
        line.remove(next);
        return next;
      }
    }
  }

  private final class Waiter extends CompletableFuture<Void> {
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
      synchronized (Bulkhead.this) {
        if (line.remove(this)) {
          COUNTS.addAndGet(Bulkhead.this, -ONE_WAITER);
        }
      }
      return super.cancel(mayInterruptIfRunning);
    }
  }
}

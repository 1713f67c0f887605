package dev.resilience.agent.runtime;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Holds the answers of all rules and methods to one budget. The store that has most gives up its
 * oldest answers, so a method with large answers does not push out those of the others.
 */
public final class LastGoodBudget {
  /** There is one heap, so there is one budget. */
  public static final LastGoodBudget SHARED = new LastGoodBudget(HeapBudget.LAST_GOOD.bytes);

  private final long limit;

  /** The references are weak, since a method's answers would keep its application loaded. */
  private final Queue<WeakReference<LastGood>> stores = new ConcurrentLinkedQueue<>();

  /** It may still count stores that have been collected, until {@link #makeRoom} counts anew. */
  private final AtomicLong used = new AtomicLong();

  LastGoodBudget(long limit) {
    this.limit = limit;
  }

  /** The size in bytes of the largest answer that is kept, with its key. */
  public long largestAnswer() {
    return limit / 2;
  }

  void add(LastGood store) {
    stores.add(new WeakReference<>(store));
  }

  /** The caller must not hold a store's monitor. */
  void grew(long bytes) {
    if (used.addAndGet(bytes) > limit) {
      makeRoom();
    }
  }

  /** Frees a tenth of the budget, so that most calls do not come here. */
  private synchronized void makeRoom() {
    long counted = used.get();
    if (counted <= limit) {
      return;
    }
    List<LastGood> live = new ArrayList<>();
    long sum = 0;
    for (WeakReference<LastGood> reference : stores) {
      LastGood store = reference.get();
      if (store != null) {
        live.add(store);
        sum += store.bytes();
      }
    }
    for (long freed = 1; freed > 0 && !live.isEmpty() && sum > limit - limit / 10; sum -= freed) {
      LastGood largest = live.get(0);
      for (LastGood store : live) {
        largest = store.bytes() > largest.bytes() ? store : largest;
      }
      freed = largest.dropOldest(limit / 100);
    }
    used.addAndGet(sum - counted);
  }

  /** Keeps the garbage collector from taking fresh answers for unused. Call it often. */
  public void tick(long now) {
    for (Iterator<WeakReference<LastGood>> all = stores.iterator(); all.hasNext(); ) {
      LastGood store = all.next().get();
      if (store == null) {
        all.remove();
      } else {
        store.touchIfFresh(now);
      }
    }
  }
}

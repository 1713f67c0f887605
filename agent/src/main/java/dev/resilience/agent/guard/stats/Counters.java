package dev.resilience.agent.guard.stats;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Exact running counts. They only grow. */
@SuppressWarnings({"EnumOrdinal", "ReferenceEquality"})
public final class Counters {
  private static final AtomicLongArray ZEROS = new AtomicLongArray(Count.values().length);

  /** Apart from the rest, so that threads do not contend for it while all is well. */
  private final LongAdder successful = new LongAdder();

  /** Most guards count nothing but successes, and share one array of zeros until they do. */
  private volatile AtomicLongArray others = ZEROS;

  private final @Nullable Traffic traffic;

  /** Takes the guard's traffic, which counts some of the successes itself, or null for none. */
  public Counters(@Nullable Traffic traffic) {
    this.traffic = traffic;
  }

  public void add(Count count) {
    if (count == Count.SUCCESSFUL) {
      successful.increment();
    } else {
      (others == ZEROS ? ownOthers() : others).incrementAndGet(count.ordinal());
    }
  }

  private synchronized AtomicLongArray ownOthers() {
    if (others == ZEROS) {
      others = new AtomicLongArray(ZEROS.length());
    }
    return others;
  }

  public long get(Count count) {
    if (count != Count.SUCCESSFUL) {
      return others.get(count.ordinal());
    }
    return successful.sum() + (traffic == null ? 0 : traffic.countedAlone());
  }

  /** Attempts that have ended. */
  public long attempts() {
    return get(Count.SUCCESSFUL) + get(Count.FAILED) + get(Count.IGNORED);
  }

  public long rejections() {
    return get(Count.REJECTED_OPEN)
        + get(Count.REJECTED_BULKHEAD)
        + get(Count.REJECTED_RATE)
        + get(Count.REJECTED_SHED)
        + get(Count.REJECTED_RAMP_UP);
  }

  /** Calls that were admitted, each once however many attempts it took. */
  public long calls() {
    return attempts() - get(Count.RETRIES) - get(Count.HEDGES);
  }
}

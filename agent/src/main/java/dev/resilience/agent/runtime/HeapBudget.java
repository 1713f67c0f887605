package dev.resilience.agent.runtime;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.Set;

/**
 * How much of the application's heap the agent may take for one purpose, over all rules. Each
 * budget is a fraction of the largest heap that the JVM may have.
 */
public final class HeapBudget {
  /** The answers that {@code lastGood} keeps, with their keys. */
  public static final HeapBudget LAST_GOOD = fraction(16);

  /** The guards of all targets, with their windows. Their metrics may take as much again. */
  public static final HeapBudget GUARDS = fraction(16);

  /** Bodies and elements that are copied while their calls are in flight. */
  public static final HeapBudget BODIES = fraction(16);

  /** The history and the unsent answers of the admin server. Each may take this much. */
  public static final HeapBudget REPORTS = fraction(32);

  /** Any one cache, or list of log lines. Each may take this much. */
  public static final HeapBudget SMALL_CACHE = fraction(256);

  /** The limit, in bytes. */
  public final long bytes;

  private final ReferenceQueue<Object> abandoned = new ReferenceQueue<>();

  /** This budget's monitor guards the set, the sum and every reservation's size. */
  private final Set<Reservation> reservations = new HashSet<>();

  private long reserved;

  HeapBudget(long bytes) {
    this.bytes = bytes;
  }

  private static HeapBudget fraction(int divisor) {
    return new HeapBudget(Runtime.getRuntime().maxMemory() / divisor);
  }

  /** How many things of one size fit in the budget: at least one, and no more than {@code most}. */
  public int count(long bytesEach, int most) {
    return (int) Math.max(1, Math.min(most, bytes / bytesEach));
  }

  /** The bytes that can be allocated without a garbage collection. */
  public static long freeHeap() {
    Runtime jvm = Runtime.getRuntime();
    return jvm.maxMemory() - jvm.totalMemory() + jvm.freeMemory();
  }

  /** The most that a string of this text takes in the heap. */
  public static long sizeOf(CharSequence text) {
    return 48 + 2L * text.length();
  }

  /**
   * Starts an empty reservation. If nobody releases it, it ends when its owner is garbage
   * collected, so a call that is abandoned does not use up the budget.
   */
  public Reservation reserveFor(Object owner) {
    return new Reservation(owner);
  }

  /** The part of a budget that one buffer holds. */
  public final class Reservation extends WeakReference<Object> {
    private long size;

    private Reservation(Object owner) {
      super(owner, abandoned);
    }

    /** Returns false, and reserves nothing more, if the budget has no room for that many bytes. */
    public boolean tryGrow(long more) {
      synchronized (HeapBudget.this) {
        for (Reference<?> gone = abandoned.poll(); gone != null; gone = abandoned.poll()) {
          ((Reservation) gone).release();
        }
        if (more > bytes - reserved) {
          return false;
        }
        reservations.add(this);
        size += more;
        reserved += more;
        return true;
      }
    }

    /** Gives everything back. Calling it twice does no harm. */
    public void release() {
      synchronized (HeapBudget.this) {
        reserved -= size;
        size = 0;
        reservations.remove(this);
      }
    }
  }
}

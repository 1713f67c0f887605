package dev.resilience.agent.policy.ratelimit;

import dev.resilience.agent.runtime.Clock;
import dev.resilience.rules.RateLimiterSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * Lets no more than {@code limitForPeriod} calls start in any stretch of {@code
 * limitRefreshPeriod}, wherever that stretch begins.
 *
 * <p>The burst is exactly {@code limitForPeriod}: that many may pass at once, and each permit comes
 * back one period after the moment it was given for. With a limit above 1,000, the permits of a
 * thousandth of the period come back together, up to that much later and never sooner. That bounds
 * the memory, and lets all but the first call of each thousandth pass with one atomic and no lock.
 */
public final class RateLimiter {
  private static final int MAX_BATCHES = 1000;

  private final Clock clock;
  private volatile RateLimiterSettings settings;

  /** Permits booked in the newest batch ahead of need, for any caller until {@link #offerEnd}. */
  private final AtomicLong offered = new AtomicLong();

  private volatile long offerEnd;
  private final LongAdder asked = new LongAdder();

  // All below is guarded by this object's monitor.

  /** The permits that are out as of {@link #lastStart}, oldest first. */
  private final Deque<Batch> batches = new ArrayDeque<>();

  /** The batches whose time is still to come, soonest first. */
  private final Deque<Batch> awaited = new ArrayDeque<>();

  private long out;

  /**
   * When the latest permit may be used. No later one starts before it: waiters keep their order.
   */
  private long lastStart;

  /** Permits that come back together, one period after {@link #time}. */
  private static final class Batch {
    final long time;
    long permits;

    Batch(long time) {
      this.time = time;
    }
  }

  public RateLimiter(RateLimiterSettings settings, Clock clock) {
    this.settings = settings;
    this.clock = clock;
    this.lastStart = clock.nanoTime();
    this.offerEnd = lastStart;
  }

  /**
   * Takes a permit, and returns the nanoseconds to wait before using it. Returns -1, and takes
   * nothing, if that would be longer than {@code maxWaitNanos}.
   */
  public long reserve(long maxWaitNanos) {
    asked.increment();
    if (offered.get() > 0 && clock.nanoTime() - offerEnd <= 0 && offered.getAndDecrement() > 0) {
      return 0;
    }
    return book(maxWaitNanos);
  }

  /** How long a call that came now would have to wait. */
  public synchronized long nanosUntilPermit() {
    long now = settle();
    return nextStart(now) - now;
  }

  /** How many calls could pass now without waiting. */
  public synchronized int available() {
    long now = settle();
    return lastStart - now > 0 ? 0 : (int) Math.max(0, settings.limitForPeriod - out);
  }

  /** How many permits have been given for a time that is still to come. */
  public synchronized long waiting() {
    settle();
    long waiting = 0;
    for (Batch batch : awaited) {
      waiting += batch.permits;
    }
    return waiting;
  }

  /** The permits whose period is not over. After the limit is lowered, they may be more than it. */
  public synchronized long inUse() {
    settle();
    return out;
  }

  /** How many calls have asked for a permit so far. */
  public long asked() {
    return asked.sum();
  }

  public RateLimiterSettings settings() {
    return settings;
  }

  /** Takes new settings. The permits that are out count against them. */
  public synchronized void configure(RateLimiterSettings newSettings) {
    settle();
    settings = newSettings;
  }

  /**
   * Takes this JVM's share of a fleet's limit. It was asked for a while ago, so it must not undo a
   * reload that has since changed the period or left the fleet.
   */
  public synchronized void takeShare(int share) {
    if (settings.fleet) {
      configure(settings.withLimit(share));
    }
  }

  private synchronized long book(long maxWaitNanos) {
    long now = settle();
    long start = nextStart(now);
    long wait = start - now;
    if (wait > 0 && wait > maxWaitNanos) {
      return -1;
    }
    lastStart = start;
    takeBackUpTo(start);
    boolean batched = settings.limitForPeriod > MAX_BATCHES;
    if (batches.isEmpty() || start - batches.getLast().time > 0) {
      batches.add(new Batch(batched ? start + period() / MAX_BATCHES : start));
      if (wait > 0) {
        awaited.add(batches.getLast());
      }
    }
    Batch batch = batches.getLast();
    long booked = batched && wait == 0 ? settings.limitForPeriod - out : 1;
    batch.permits += booked;
    out += booked;
    offerEnd = batch.time;
    offered.set(booked - 1);
    return wait;
  }

  /** Withdraws the offer, takes back the permits whose period is over, and returns the time. */
  private long settle() {
    long unused = offered.getAndSet(0);
    if (unused > 0) {
      batches.getLast().permits -= unused;
      out -= unused;
    }
    long now = clock.nanoTime();
    takeBackUpTo(now);
    while (!awaited.isEmpty() && now - awaited.getFirst().time >= 0) {
      awaited.removeFirst();
    }
    return now;
  }

  private void takeBackUpTo(long time) {
    while (!batches.isEmpty() && time - batches.getFirst().time >= period()) {
      out -= batches.removeFirst().permits;
    }
  }

  private long nextStart(long now) {
    long start = lastStart - now > 0 ? lastStart : now;
    long stillOut = out;
    for (Batch batch : batches) {
      if (stillOut < settings.limitForPeriod) {
        break;
      }
      stillOut -= batch.permits;
      long back = batch.time + period();
      start = back - start > 0 ? back : start;
    }
    return start;
  }

  private long period() {
    return settings.limitRefreshPeriod.toNanos();
  }
}

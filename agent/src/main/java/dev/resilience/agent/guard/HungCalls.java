package dev.resilience.agent.guard;

import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.rules.BreakerSettings;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts a guard's attempts that have passed the slow threshold and still hold their permit. They
 * open the breaker when they fill the bulkhead, but must not keep it open once the target is well.
 */
public final class HungCalls {
  private final AtomicInteger count = new AtomicInteger();

  /**
   * How many of them already hung when probes last found the target well. Their permits are lent to
   * new calls. It changes under this object's monitor.
   */
  private volatile int leftOver;

  public void add() {
    count.incrementAndGet();
  }

  public synchronized void remove() {
    leftOver = Math.min(leftOver, count.decrementAndGet());
  }

  synchronized void targetRecovered() {
    leftOver = count.get();
  }

  /** A full bulkhead admits no more calls, so the window might never reach its minimum. */
  public void tripIfAllHang(Plan plan, Bulkhead bulkhead) {
    int hung = count.get();
    if (plan.breaker != null
        && hung > 0
        && hung - lent(plan, bulkhead) >= bulkhead.limit()
        && plan.slowNanos != Environment.NEVER) {
      plan.breaker.trip(
          "all "
              + hung
              + " calls in the bulkhead have hung for over "
              + Durations.text(plan.slowNanos));
    }
  }

  /** Takes a permit of a full bulkhead for a probe, or in place of a left-over call, if it may. */
  public boolean tryAcquireOverLimit(Plan plan, Bulkhead bulkhead, boolean isProbe) {
    if (isProbe && hasRoomForProbe(plan, bulkhead)) {
      bulkhead.forceAcquire();
      return true;
    }
    if (leftOver == 0) {
      return false;
    }
    synchronized (this) {
      boolean hasRoom = bulkhead.inUse() - lent(plan, bulkhead) < bulkhead.limit();
      if (hasRoom) {
        bulkhead.forceAcquire();
      }
      return hasRoom;
    }
  }

  /** The auto wait bounds its hung probes itself. A fixed wait would add more in every round. */
  private boolean hasRoomForProbe(Plan plan, Bulkhead bulkhead) {
    BreakerSettings settings = plan.rule.circuitBreaker;
    return settings != null
        && (settings.waitDurationInOpenState == null
            || count.get() - lent(plan, bulkhead)
                < bulkhead.limit() + settings.permittedNumberOfCallsInHalfOpenState);
  }

  /**
   * No more is lent than one outage can leave behind, so that repeated outages cannot take every
   * thread. A thread pool has no thread to go with a lent permit.
   */
  private int lent(Plan plan, Bulkhead bulkhead) {
    BreakerSettings settings = plan.rule.circuitBreaker;
    return settings == null || plan.pool != null
        ? 0
        : Math.min(leftOver, bulkhead.limit() + settings.permittedNumberOfCallsInHalfOpenState);
  }
}

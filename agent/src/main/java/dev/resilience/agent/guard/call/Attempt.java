package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.HungCalls;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.agent.policy.bulkhead.AdaptiveLimit;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Verdict;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt holds and owes: its ticket from the breaker, its permit, and its measurement.
 * The call's driver owns it, but for {@link #hung}, which a watch keeps apart from the rest.
 */
final class Attempt {
  /**
   * These two stay in place after they are given back, and the flags say whether they are held. The
   * next call mostly takes the same ones, and storing a reference costs a write barrier.
   */
  private @Nullable Ticket lastTicket;

  private @Nullable Bulkhead lastPermit;
  private boolean holdsTicket;
  private boolean holdsPermit;
  private @Nullable HungCalls countedAsHanging;
  private int dice = ThreadLocalRandom.current().nextInt();
  private int weight;
  private AdaptiveLimit.@Nullable Round round;
  private long startedAt;

  /** Whether a drill is to blame if the attempt fails or is slow. */
  boolean isDrilled;

  long slowAt;
  long deadline;

  /** {@link Environment#NEVER} unless the breaker has shortened the rule's timeout. */
  private long probeTimeoutNanos = Environment.NEVER;

  /** {@link Environment#NEVER} unless the driver has read the clock as the attempt ended. */
  long endedAt = Environment.NEVER;

  void take(@Nullable Ticket given) {
    if (lastTicket != given) {
      lastTicket = given;
    }
    holdsTicket = true;
  }

  void take(Bulkhead given) {
    if (lastPermit != given) {
      lastPermit = given;
    }
    holdsPermit = true;
  }

  private @Nullable Ticket ticket() {
    return holdsTicket ? lastTicket : null;
  }

  private @Nullable Bulkhead permit() {
    return holdsPermit ? lastPermit : null;
  }

  /** Returns the ticket, which the attempt then holds no longer, so that it is used only once. */
  private @Nullable Ticket giveUpTicket() {
    Ticket held = ticket();
    holdsTicket = false;
    return held;
  }

  boolean holds(Bulkhead bulkhead) {
    return permit() == bulkhead;
  }

  void start(Guard guard, Plan plan, long outerDeadline) {
    dice =
        dice * 1_664_525 + 1_013_904_223; // Its high bits are random enough, for a multiplication.
    weight = guard.traffic.start(dice);
    slowAt = Environment.NEVER;
    isDrilled = false;
    deadline = outerDeadline;
    probeTimeoutNanos = Environment.NEVER;
    endedAt = Environment.NEVER;
    if (isTimed(plan)) {
      startedAt = guard.environment.now();
      if (plan.adaptive != null && plan.permits != null && holds(plan.permits)) {
        round = plan.adaptive.begin(plan.permits.inUse(), startedAt);
      }
      slowAt = Environment.after(startedAt, plan.slowNanos);
      deadline = Math.min(outerDeadline, Environment.after(startedAt, plan.timeoutNanos));
    }
  }

  boolean isProbe() {
    Ticket ticket = ticket();
    return ticket != null && ticket.isProbe();
  }

  /** Just after {@link #start}: lets the breaker stop a probe that would keep later probes out. */
  void limitProbe(Guard guard, Plan plan, boolean mayStopEarly) {
    Ticket ticket = ticket();
    long nanos =
        ticket == null ? plan.timeoutNanos : ticket.timeout(plan.timeoutNanos, mayStopEarly);
    if (nanos < plan.timeoutNanos) {
      probeTimeoutNanos = nanos;
      deadline = Math.min(deadline, guard.environment.now() + nanos);
    }
  }

  /** Passes a failure's {@code Retry-After} to the breaker. Must come before {@link #end}. */
  void retryAfter(long nanos) {
    Ticket ticket = ticket();
    if (ticket != null) {
      ticket.retryAfter(nanos);
    }
  }

  private boolean isTimed(Plan plan) {
    return weight > 0 || plan.timed;
  }

  /** Just after {@link #start}: the time, from the clock only if that has not read it. */
  long justStartedAt(Guard guard, Plan plan) {
    return isTimed(plan) ? startedAt : guard.environment.now();
  }

  /** Gives all that it holds to the attempt that continues it. */
  void moveTo(Attempt heir) {
    heir.take(giveUpTicket());
    movePermitTo(heir);
    heir.weight = weight;
    heir.startedAt = startedAt;
    heir.probeTimeoutNanos = probeTimeoutNanos;
    heir.round = round;
    round = null;
    weight = 0;
  }

  private void movePermitTo(Attempt heir) {
    heir.lastPermit = lastPermit;
    heir.holdsPermit = holdsPermit;
    heir.countedAsHanging = countedAsHanging;
    holdsPermit = false;
    countedAsHanging = null;
  }

  /** Times the next part of an attempt. The application's pause before it is not the target's. */
  void goOn(Guard guard, Plan plan, long outerDeadline) {
    long now = guard.environment.now();
    endedAt = Environment.NEVER;
    slowAt = countedAsHanging != null ? Environment.NEVER : Environment.after(now, plan.slowNanos);
    deadline = Math.min(outerDeadline, Environment.after(now, timeoutNanos(plan)));
  }

  long timeoutNanos(Plan plan) {
    return Math.min(plan.timeoutNanos, probeTimeoutNanos);
  }

  /** Records the attempt as slow while it still hangs. Its outcome will not be recorded. */
  void hung(Plan plan, HungCalls hanging) {
    slowAt = Environment.NEVER;
    Ticket held = giveUpTicket();
    if (held != null) {
      take(held.recordHang());
    }
    Bulkhead permit = permit();
    if (permit != null) {
      countedAsHanging = hanging;
      hanging.add();
      hanging.tripIfAllHang(plan, permit);
    }
  }

  /** Records a failure and gives back the permit, but goes on measuring. */
  void failEarly(String what) {
    Ticket held = giveUpTicket();
    if (held != null) {
      held.record(true, false, what);
    }
    releasePermit();
  }

  /** Notes that the caller has cancelled the attempt, and returns whether that shows a hang. */
  boolean wasCancelledInHang(Guard guard, Plan plan) {
    return isTimed(plan)
        && plan.cancelled.showsHang(startedAt, now(guard), guard.traffic.latency(Verdict.HEALTHY));
  }

  /** Notes that the target has answered. Must come before {@link #end}. */
  void wasAnswered(Guard guard, Plan plan) {
    if (weight > 0) {
      plan.cancelled.targetAnswered(now(guard));
    }
  }

  /** Returns the time at which the attempt ended, and reads the clock at most once for it. */
  long now(Guard guard) {
    if (endedAt == Environment.NEVER) {
      endedAt = guard.environment.now();
    }
    return endedAt;
  }

  /**
   * Records the outcome and gives everything back.
   *
   * @param isEvidence false if success says nothing about the target
   */
  void end(Guard guard, Verdict verdict, @Nullable String what, boolean isEvidence) {
    boolean slow = false;
    if (weight > 0 || slowAt != Environment.NEVER) {
      long now = now(guard);
      slow = now >= slowAt;
      if (weight > 0) {
        guard.traffic.end(weight, verdict, now - startedAt);
        weight = 0;
      }
    }
    boolean failed = verdict == Verdict.FAILURE;
    guard.counters.add(
        verdict == Verdict.HEALTHY ? Count.SUCCESSFUL : failed ? Count.FAILED : Count.IGNORED);
    if (verdict == Verdict.IGNORED && isEvidence) {
      guard.counters.add(Count.IGNORED_ANSWERS);
    }
    if (failed) {
      guard.monitor.failed(what == null ? "a failure" : what, isDrilled);
    } else if (slow) {
      guard.monitor.wasSlow(isDrilled);
    }
    boolean counts = verdict != Verdict.IGNORED && (isEvidence || failed || slow);
    Ticket held = counts ? giveUpTicket() : null;
    if (held != null) {
      held.record(failed, slow, what);
    }
    release(guard);
  }

  /** Records a success and gives everything back, unless the attempt has been slow or late. */
  boolean endIfInTime(Guard guard, Plan plan) {
    int measured = weight;
    boolean isCounted = false;
    if (measured > 0 || plan.timed || deadline != Environment.NEVER) {
      long now = guard.environment.now();
      if (now >= slowAt || now >= deadline) {
        return false;
      }
      tellOfLoad(now);
      if (measured > 0) {
        plan.cancelled.targetAnswered(now);
        weight = 0;
        isCounted = guard.traffic.endAndCountAlone(measured, now - startedAt);
        if (!isCounted) {
          guard.traffic.end(measured, Verdict.HEALTHY, now - startedAt);
        }
      }
    }
    if (!isCounted) {
      guard.counters.add(Count.SUCCESSFUL);
    }
    Ticket held = giveUpTicket();
    if (held != null) {
      held.record(false, false, null);
    }
    releasePermit();
    return true;
  }

  /** Tells an {@code auto} limit how long the attempt took. Must come before {@link #end}. */
  void tellOfLoad(long now) {
    endRound(now - startedAt, now);
  }

  /** The duration is negative for an attempt that says nothing about the load. */
  private void endRound(long nanos, long now) {
    AdaptiveLimit.Round begun = round;
    if (begun != null) {
      round = null;
      begun.end(nanos, now);
    }
  }

  /** Gives back whatever is still held. Each is forgotten first, so none is given back twice. */
  void release(Guard guard) {
    if (round != null) {
      endRound(-1, guard.environment.now());
    }
    if (weight > 0) {
      int measured = weight;
      weight = 0;
      guard.traffic.end(measured, Verdict.IGNORED, guard.environment.now() - startedAt);
    }
    Ticket held = giveUpTicket();
    if (held != null) {
      held.release();
    }
    releasePermit();
  }

  private void stopHanging() {
    if (countedAsHanging != null) {
      countedAsHanging.remove();
      countedAsHanging = null;
    }
  }

  /** A stream that has begun to answer hangs no longer, but keeps its permit. */
  Runnable keepPermit() {
    stopHanging();
    return handOverPermit();
  }

  private void releasePermit() {
    stopHanging();
    Bulkhead held = permit();
    if (held != null) {
      // In two steps, so that an overflow of the stack neither loses the permit nor doubles it.
      boolean isAwaited = held.giveBack();
      holdsPermit = false;
      if (isAwaited) {
        held.handOver();
      }
    }
  }

  /** Keeps the permit for work that outlives its attempt, until the returned task is run. */
  Runnable handOverPermit() {
    Attempt heir = new Attempt();
    movePermitTo(heir);
    return heir::releasePermit;
  }
}

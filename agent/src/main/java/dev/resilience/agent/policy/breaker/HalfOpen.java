package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.runtime.Durations;
import dev.resilience.rules.BreakerSettings;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One round of probes, whose rates close the breaker or open it again. A subclass decides which
 * calls are the probes. The breaker's lock guards both.
 */
abstract class HalfOpen extends Phase {
  final Outage outage;

  /** The ticket of calls that can show that the target is ill, but not that it is well. */
  final Ticket bystander = new Bystander();

  /** Whether the round repeats one that was reported a short while ago. */
  private final boolean routine;

  /** How long no call came before the latest probes, if that was long enough to matter; else 0. */
  long quietNanos;

  private final BadOutcomes bad = new BadOutcomes();
  private int outcomes;
  private @Nullable String lastFailure;

  HalfOpen(CircuitBreaker breaker, long since, Outage outage, boolean routine) {
    super(breaker, State.HALF_OPEN, since);
    this.outage = outage;
    this.routine = routine;
  }

  /**
   * Needs the breaker's lock.
   *
   * @param dueAt when the wait for this round ended
   */
  static void enter(CircuitBreaker breaker, Outage outage, long dueAt) {
    long now = breaker.clock.nanoTime();
    boolean auto = isAuto(breaker.settings());
    HalfOpen round = of(breaker, now, dueAt, outage, auto && !outage.reportsRound(now));
    int probes = auto ? 1 : round.permitted();
    String reason = "letting " + probes + (probes == 1 ? " probe" : " probes") + " through";
    breaker.enter(round, new Transition(State.OPEN, State.HALF_OPEN, reason, 0, 0, round.routine));
  }

  private static HalfOpen of(
      CircuitBreaker breaker, long since, long dueAt, Outage outage, boolean routine) {
    return isAuto(breaker.settings())
        ? new AutoRound(breaker, since, dueAt, outage, routine)
        : new FixedRound(breaker, since, outage);
  }

  /** Returns null to reject the call. */
  abstract @Nullable Ticket takeSlot(boolean asProbe);

  abstract void expireProbes();

  /**
   * Records a failure for each probe that is past {@code maxWaitDurationInHalfOpenState}.
   *
   * @param probes those in flight, oldest first, with the time at which each was admitted
   */
  final void expire(Map<Ticket, Long> probes) {
    long limit = breaker.settings().maxWaitDurationInHalfOpenState.toNanos();
    while (!probes.isEmpty()) {
      Map.Entry<Ticket, Long> oldest = probes.entrySet().iterator().next();
      if (breaker.clock.nanoTime() - oldest.getValue() < limit) {
        return;
      }
      oldest.getKey().record(true, false, "no answer in " + Durations.text(limit));
    }
  }

  /** The auto wait if the round fails now. */
  long autoWait(long now) {
    return outage.autoWait(now, breaker.random);
  }

  final int permitted() {
    return breaker.settings().permittedNumberOfCallsInHalfOpenState;
  }

  @Override
  final @Nullable Ticket admit(boolean asProbe) {
    synchronized (breaker) {
      expireProbes();
      if (breaker.isIn(this)) {
        return takeSlot(asProbe);
      }
    }
    return breaker.phase().admit(asProbe);
  }

  @Override
  final void tick() {
    synchronized (breaker) {
      expireProbes();
    }
  }

  @Override
  final Outage outage() {
    return outage;
  }

  @Override
  final Tally tally() {
    return tally(Math.min(breaker.settings().minimumNumberOfCalls, permitted()));
  }

  private Tally tally(int minimum) {
    return new Tally(outcomes, bad, minimum, breaker.settings());
  }

  @Override
  void trip(String reason) {
    reopen(tally(), reason);
  }

  private void reopen(Tally cause, String reason) {
    long now = breaker.clock.nanoTime();
    outage.failedRounds++;
    new Open(breaker, now, outage, cause, autoWait(now)).enter(reason, routine);
  }

  @Override
  final void reconfigured(BreakerSettings previous) {
    if (isAuto(previous) != isAuto(breaker.settings())) {
      breaker.replace(of(breaker, since, breaker.clock.nanoTime(), outage, false));
    } else {
      // A round that has shrunk may be complete, and then no further probe would come to end it.
      decide(tally());
    }
  }

  /**
   * Counts a probe's outcome, unless the round is over.
   *
   * @param decisive whether the round is judged now, however few its outcomes
   */
  final void count(boolean failed, boolean slow, @Nullable String what, boolean decisive) {
    if (!breaker.isIn(this)) {
      return;
    }
    outcomes++;
    bad.add(failed, slow);
    if (failed) {
      lastFailure = what;
    }
    decide(decisive ? tally(1) : tally());
  }

  private void decide(Tally tally) {
    if (tally.isBreach()) {
      reopen(tally, tally.explain("probes", lastFailure));
    } else if (tally.hasMinimum()) {
      close();
    }
  }

  private void close() {
    long now = breaker.clock.nanoTime();
    long down = now - outage.since;
    long rejected = outage.rejected.sum();
    outage.leaveOut(quietNanos);
    long rampUp = isAuto(breaker.settings()) ? outage.autoRampUp(now) : 0;
    String probes = (outcomes - bad.failed) + " of " + outcomes + " probes succeeded";
    String quiet = quietNanos > 0 ? " after " + Durations.text(quietNanos) + " without calls" : "";
    String cost = rejected + (rejected == 1 ? " call" : " calls") + " rejected";
    String reason = probes + quiet + "; was down " + Durations.text(down) + ", " + cost;
    Closed closed = new Closed(breaker, now, outage);
    breaker.enter(closed, new Transition(state, State.CLOSED, reason, down, rampUp, false));
  }

  private final class Bystander implements Ticket {
    @Override
    public void record(boolean failed, boolean slow, @Nullable String what) {
      if (failed || slow) {
        synchronized (breaker) {
          count(true, slow, failed ? what : "a slow call", false);
        }
      }
    }
  }
}

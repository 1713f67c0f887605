package dev.resilience.agent.observe.metrics;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Transitions;
import dev.resilience.agent.observe.metrics.MeterGroup.Family;
import dev.resilience.agent.observe.view.Counts;
import dev.resilience.agent.observe.view.GuardState;
import dev.resilience.agent.policy.breaker.Snapshot;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.Rule;
import java.util.Arrays;

/** A breaker's meters. All read one snapshot, so that an export never shows two states at once. */
final class BreakerMeters {
  private static final String THEIRS = "resilience4j.circuitbreaker.";
  private static final String OURS = "resilience.circuitbreaker.";
  private static final long RECENT_NANOS = 120_000_000_000L;

  private BreakerMeters() {}

  static void export(Guard guard, Plan plan, MeterGroup group) {
    Snapshot snapshot = plan.breaker == null ? null : plan.breaker.snapshot();
    GuardState current = GuardState.of(plan.rule, snapshot == null ? null : snapshot.state);
    if (plan.breaker != null || plan.rule.mode == Rule.Mode.FORCED_OPEN) {
      Family states =
          group.gauges(THEIRS + "state", "1 for the state that the breaker is in", "state");
      for (GuardState state : GuardState.values()) {
        states.add(Counts.word(state), current == state ? 1 : 0);
      }
      group
          .counters(THEIRS + "not.permitted.calls", "Attempts rejected by the open circuit", "kind")
          .add("not_permitted", guard.counters.get(Count.REJECTED_OPEN));
    }
    if (plan.breaker != null && snapshot != null) {
      window(snapshot, plan.breaker.settings(), group);
      // Alerts read these, and nobody is to be paged for a rule that changes no call.
      if (plan.rule.mode == Rule.Mode.ENFORCE) {
        history(guard.transitions, snapshot, guard.environment.now(), group);
      }
    }
  }

  private static void window(Snapshot snapshot, BreakerSettings settings, MeterGroup group) {
    group
        .gauges(THEIRS + "buffered.calls", "Calls in the window", "kind")
        .add("failed", snapshot.failedCalls)
        .add("successful", snapshot.bufferedCalls - snapshot.failedCalls);
    group
        .gauges(THEIRS + "slow.calls", "Slow calls in the window", "kind")
        .add("failed", snapshot.slowFailedCalls)
        .add("successful", snapshot.slowCalls - snapshot.slowFailedCalls);
    group.gauge(
        THEIRS + "failure.rate",
        "Percent of the window that failed; -1 with too few calls",
        snapshot.failureRate);
    group.gauge(
        THEIRS + "slow.call.rate",
        "Percent of the window that was slow; -1 with too few calls",
        snapshot.slowCallRate);
    group.gauge(
        OURS + "failure.rate.threshold",
        "The failure rate that opens the breaker",
        settings.failureRateThreshold);
  }

  private static void history(Transitions past, Snapshot snapshot, long now, MeterGroup group) {
    group.seconds(OURS + "time.in.state", "Time since the last transition", snapshot.nanosInState);
    group.seconds(
        OURS + "outage",
        "Time since the breaker was last closed; 0 while it is",
        past.outageNanos(now));
    transition(past, State.CLOSED, State.OPEN, group);
    transition(past, State.OPEN, State.HALF_OPEN, group);
    transition(past, State.HALF_OPEN, State.OPEN, group);
    transition(past, State.HALF_OPEN, State.CLOSED, group);
    group.timer(
        OURS + "recovery", "Time from opening to closing again", buckets(past.recoveries(), now));
  }

  private static void transition(Transitions past, State from, State to, MeterGroup group) {
    group
        .tagged("from", Counts.word(from), "to", Counts.word(to))
        .counter(OURS + "transitions", "Changes of state", past.count(from, to));
  }

  private static Buckets buckets(Transitions.Recoveries recoveries, long now) {
    long[] bounds = new long[recoveries.within.length];
    Arrays.setAll(bounds, i -> Transitions.RECOVERY_SECONDS.get(i) * 1_000_000_000L);
    long max = now - recoveries.latestAt < RECENT_NANOS ? recoveries.latestNanos : 0;
    return new Buckets(bounds, recoveries.within, recoveries.count, recoveries.totalNanos, max);
  }
}

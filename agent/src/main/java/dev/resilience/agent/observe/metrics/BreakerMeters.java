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
import io.micrometer.core.instrument.distribution.CountAtBucket;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import java.util.Arrays;

/** A breaker's meters. All read one snapshot, so that an export never shows two states at once. */
final class BreakerMeters {
  private static final String THEIRS = "resilience4j.circuitbreaker.";
  private static final String OURS = "resilience.circuitbreaker.";
  private static final long RECENT_NANOS = 120_000_000_000L;

  private final MeterGroup group;
  private final Guard guard;
  private final Plan plan;

  BreakerMeters(MeterGroup group, Guard guard, Plan plan) {
    this.group = group;
    this.guard = guard;
    this.plan = plan;
  }

  void export() {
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
          .add("not_permitted", (double) guard.counters.get(Count.REJECTED_OPEN));
    }
    if (plan.breaker != null && snapshot != null) {
      window(snapshot, plan.breaker.settings());
      // Alerts read these, and nobody is to be paged for a rule that changes no call.
      if (plan.rule.mode == Rule.Mode.ENFORCE) {
        history(snapshot);
      }
    }
  }

  private void window(Snapshot snapshot, BreakerSettings settings) {
    group
        .gauges(THEIRS + "buffered.calls", "Calls in the window", "kind")
        .add("failed", (double) snapshot.failedCalls)
        .add("successful", (double) (snapshot.bufferedCalls - snapshot.failedCalls));
    group
        .gauges(THEIRS + "slow.calls", "Slow calls in the window", "kind")
        .add("failed", (double) snapshot.slowFailedCalls)
        .add("successful", (double) (snapshot.slowCalls - snapshot.slowFailedCalls));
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

  private void history(Snapshot snapshot) {
    group.seconds(OURS + "time.in.state", "Time since the last transition", snapshot.nanosInState);
    group.seconds(
        OURS + "outage",
        "Time since the breaker was last closed; 0 while it is",
        guard.transitions.outageNanos(guard.environment.now()));
    transition(State.CLOSED, State.OPEN);
    transition(State.OPEN, State.HALF_OPEN);
    transition(State.HALF_OPEN, State.OPEN);
    transition(State.HALF_OPEN, State.CLOSED);
    group.timer(OURS + "recovery", "Time from opening to closing again", recoveries());
  }

  private void transition(State from, State to) {
    group
        .tagged("from", Counts.word(from), "to", Counts.word(to))
        .counter(
            OURS + "transitions", "Changes of state", (double) guard.transitions.count(from, to));
  }

  private HistogramSnapshot recoveries() {
    Transitions.Recoveries recoveries = guard.transitions.recoveries();
    CountAtBucket[] buckets = new CountAtBucket[recoveries.within.length];
    Arrays.setAll(
        buckets,
        i ->
            new CountAtBucket(
                Transitions.RECOVERY_SECONDS.get(i) * 1e9, (double) recoveries.within[i]));
    boolean isRecent = guard.environment.now() - recoveries.latestAt < RECENT_NANOS;
    return new HistogramSnapshot(
        recoveries.count,
        (double) recoveries.totalNanos,
        isRecent ? (double) recoveries.latestNanos : 0,
        null,
        buckets,
        null);
  }
}

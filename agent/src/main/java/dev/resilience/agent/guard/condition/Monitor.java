package dev.resilience.agent.guard.condition;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Traffic;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Transition;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.rules.Rule;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Judges one guard's {@link Condition}. This object's monitor guards its state. It is taken under
 * the breaker's lock and before the trend's monitor.
 */
public final class Monitor {
  private static final String NO_ANSWER = "no answer in time";

  private static final long SECOND = 1_000_000_000;
  private static final long MINUTE = 60 * SECOND;

  /** Fewer failures or stuck calls than this may have reasons of their own. */
  private static final int SEVERAL = 3;

  private static final int ANSWERS_OF_A_RECOVERY = 5;
  private static final long NEVER = -MINUTE;

  public final Trend trend;

  private final Guard guard;

  /** Null until an attempt has failed or been slow. */
  private @Nullable Failures failures;

  private volatile Condition latest = Condition.IDLE;
  private long latestSince;
  private long answersSeen;
  private long answeredAt = NEVER;
  private long hangStartedAt = NEVER;
  private boolean awaitsRecovery;
  private long recoveredAt = NEVER;

  /** What the guard had counted when it last recovered. Nothing before that is held against it. */
  private long failedAtRecovery;

  private long timeoutsAtRecovery;
  private long answersAtRecovery;
  private long limitedAtRecovery;

  public Monitor(Guard guard, long now) {
    this.guard = guard;
    trend = new Trend(guard, now);
    latestSince = now;
  }

  /**
   * Takes the cause of an attempt's failure, before the breaker hears of it.
   *
   * @param isInjected whether a drill caused it
   */
  public synchronized void failed(String cause, boolean isInjected) {
    addFault(cause, isInjected).extendRun(answers());
  }

  /** The same for an attempt that has passed the slow threshold, which a shadow only simulates. */
  public synchronized void wasSlow(boolean isInjected) {
    if (guard.plan().isEnforced()) {
      addFault(NO_ANSWER, isInjected);
    }
  }

  private Failures addFault(String cause, boolean isInjected) {
    if (failures == null) {
      failures = new Failures();
    }
    failures.addFault(cause, isInjected, guard.rule().injectsFaults(), guard.environment.now());
    return failures;
  }

  /** Returns the condition that the breaker's change of state has brought about. */
  public synchronized Condition onTransition(Transition transition) {
    if (transition.to == State.CLOSED && guard.plan().isEnforced()) {
      recover(guard.environment.now());
    } else if (transition.from == State.CLOSED && failures != null) {
      failures.causeOfOpening = failures.cause;
    }
    return assess().condition;
  }

  /** Is called about once a second, just after the traffic's own tick. */
  public void tick(long now) {
    trend.tick(assess().condition, guard.plan(), now);
  }

  /** The condition as it was last assessed, about a second ago at most. */
  public Condition latest() {
    return latest;
  }

  public synchronized boolean hasLastAttemptFailed() {
    return failures != null && failures.run(answers()) > 0;
  }

  public synchronized Assessment assess() {
    long now = guard.environment.now();
    Plan plan = guard.plan();
    long answers = answers();
    if (answers != answersSeen) {
      answersSeen = answers;
      answeredAt = now;
    }
    Assessment seen = new Assessment();
    boolean hangs = findStuckCalls(seen, plan, now);
    count(seen, answers, now);
    if (!hangs && hasRecovered(seen, plan, answers, now)) {
      recover(now);
      count(seen, answers, now);
    }
    seen.symptom = judge(seen, plan, hangs, now);
    seen.isDrillOn = plan.rule.injectsFaults();
    seen.condition = isDrill(seen.symptom, plan) ? Condition.DRILL : seen.symptom;
    follow(seen, now);
    seen.since = startOf(seen, now);
    seen.whyOpen = guard.transitions.whyOpen();
    seen.limit = seen.limited == 0 ? "" : limits();
    trend.note(seen.condition, plan);
    return seen;
  }

  /** A status that the rule ignores is an answer too, but a cancelled attempt is none. */
  private long answers() {
    return guard.counters.get(Count.SUCCESSFUL) + guard.counters.get(Count.IGNORED_ANSWERS);
  }

  /** Returns whether the target hangs. Calls that a past hang has left behind do not mean that. */
  private boolean findStuckCalls(Assessment seen, Plan plan, long now) {
    Traffic traffic = guard.traffic;
    long tooLong = trend.stuckAfterNanos(plan.timeoutNanos, now - answeredAt, now);
    seen.stuck = traffic.inFlightFor(tooLong);
    seen.oldestNanos = traffic.oldestInFlightNanos();
    // Either a stuck call began after the last answer, or several are stuck and more keep joining.
    long recentNanos = now - answeredAt + 2 * SECOND;
    if (seen.stuck >= SEVERAL && latest != Condition.RECOVERING) {
      recentNanos = Math.max(recentNanos, tooLong + 2 * SECOND);
    }
    if (recoveredAt != NEVER) {
      recentNanos = Math.min(recentNanos, now - recoveredAt + SECOND);
    }
    return seen.stuck > traffic.inFlightFor(recentNanos);
  }

  private void count(Assessment seen, long answers, long now) {
    long answered = trend.lastMinute(Series.SUCCESSFUL) + trend.lastMinute(Series.IGNORED);
    // An answer that stalls counts as a timeout, after its attempt has counted as a success.
    seen.failed =
        Math.max(
            sinceRecovery(Series.FAILED, failedAtRecovery),
            sinceRecovery(Series.TIMEOUTS, timeoutsAtRecovery));
    seen.limited = sinceRecovery(Series.LIMITED, limitedAtRecovery);
    seen.attempts = seen.failed + Math.min(answered, answers - answersAtRecovery);
    if (failures != null) {
      seen.cause = failures.cause;
      seen.causeOfOpening = failures.causeOfOpening;
      seen.run = failures.run(answers);
      seen.runNanos = now - failures.runStartedAt;
    }
  }

  private long sinceRecovery(Series count, long atRecovery) {
    return Math.min(trend.lastMinute(count), count.total(guard.counters) - atRecovery);
  }

  /** Calls from the outage may still time out after the recovery, so a recovery can be repeated. */
  private boolean hasRecovered(Assessment seen, Plan plan, long answers, long now) {
    boolean isInDoubt = awaitsRecovery || (seen.failed > 0 && now - recoveredAt < MINUTE);
    if (!isInDoubt || isOpen(plan) || seen.run > 0 || now - answeredAt >= MINUTE) {
      return false;
    }
    return failures == null
        || seen.failed == 0
        || (failures.answersSinceLastFailure(answers) >= ANSWERS_OF_A_RECOVERY
            && now - failures.lastAt >= 2 * SECOND);
  }

  private void recover(long now) {
    if (awaitsRecovery) {
      awaitsRecovery = false;
      recoveredAt = now;
    }
    failedAtRecovery = Series.FAILED.total(guard.counters);
    limitedAtRecovery = Series.LIMITED.total(guard.counters);
    timeoutsAtRecovery = Series.TIMEOUTS.total(guard.counters);
    answersAtRecovery = answers();
  }

  private static boolean isOpen(Plan plan) {
    return plan.isEnforced() && plan.breaker != null && plan.breaker.state() != State.CLOSED;
  }

  private Condition judge(Assessment seen, Plan plan, boolean hangs, long now) {
    if (plan.rule.mode == Rule.Mode.OFF) {
      return Condition.OFF;
    } else if (plan.rule.mode == Rule.Mode.FORCED_OPEN) {
      return Condition.FORCED_OPEN;
    } else if (isOpen(plan)) {
      return Condition.DOWN;
    } else if (hangs) {
      return Condition.HANGING;
    } else if (seen.failed > 0 && isFailing(seen)) {
      return Condition.FAILING;
    } else if (seen.failed > 0 && 20 * seen.failed >= seen.attempts) {
      return Condition.DEGRADED;
    } else if (seen.limited > 0 && 20 * seen.limited >= seen.limited + seen.attempts) {
      return Condition.LIMITED;
    } else if (now - recoveredAt < MINUTE) {
      return Condition.RECOVERING;
    } else if (seen.stuck >= SEVERAL) {
      return Condition.DEGRADED;
    }
    boolean hasCalls = trend.lastMinute(Series.CALLS) + seen.attempts + guard.inFlight() > 0;
    return hasCalls ? Condition.HEALTHY : Condition.IDLE;
  }

  /**
   * A busy guard has short runs of failures by chance, so a run must also have lasted. A third is
   * enough, since a pool may lend a connection for each statement that then fails.
   */
  private static boolean isFailing(Assessment seen) {
    return (seen.run >= SEVERAL && seen.runNanos >= SECOND)
        || (seen.failed >= SEVERAL && 3 * seen.failed >= seen.attempts);
  }

  private boolean isDrill(Condition symptom, Plan plan) {
    if (symptom == Condition.HANGING) {
      return plan.rule.injectsFaults()
          && plan.rule.inject != null
          && plan.rule.inject.delay != null
          && guard.traffic.oldestInFlightNanos()
              <= Environment.nanos(plan.rule.inject.delay) + SECOND;
    }
    return (symptom.isOutage() || symptom == Condition.DEGRADED)
        && failures != null
        && !failures.isEpisodeOver
        && failures.areInjected();
  }

  private void follow(Assessment seen, long now) {
    awaitsRecovery = seen.symptom.isOutage() || (awaitsRecovery && seen.symptom.isTrouble());
    if (seen.symptom != Condition.HANGING) {
      hangStartedAt = NEVER;
    } else if (hangStartedAt == NEVER) {
      // A call that has been stuck since before the last recovery is no part of this hang.
      hangStartedAt = Math.max(now - seen.oldestNanos, recoveredAt);
    }
    if (failures != null) {
      boolean isWell = !seen.symptom.isTrouble() || seen.symptom == Condition.LIMITED;
      failures.isEpisodeOver |= isWell && seen.run == 0 && now - failures.lastAt >= SECOND;
    }
    if (seen.condition != latest) {
      latest = seen.condition;
      latestSince = now;
    }
  }

  private long startOf(Assessment seen, long now) {
    switch (seen.symptom) {
      case DOWN:
        return now - guard.transitions.outageNanos(now);
      case HANGING:
        return hangStartedAt;
      case FAILING:
      case DEGRADED:
        if (failures == null || seen.failed == 0) {
          return now - seen.oldestNanos;
        }
        return Math.max(failures.episodeStartedAt, recoveredAt);
      case FORCED_OPEN:
      case LIMITED:
        return latestSince;
      case RECOVERING:
        return recoveredAt;
      default:
        return now;
    }
  }

  /** Names the rule's limits that have rejected calls. */
  private String limits() {
    StringJoiner names = new StringJoiner(" or ").setEmptyValue("limit");
    Rule rule = guard.rule();
    if (rule.bulkhead != null && guard.counters.get(Count.REJECTED_BULKHEAD) > 0) {
      names.add("bulkhead");
    }
    if (rule.rateLimiter != null && guard.counters.get(Count.REJECTED_RATE) > 0) {
      names.add("rate limit");
    }
    if (rule.shed != null && guard.counters.get(Count.REJECTED_SHED) > 0) {
      names.add("load shedding");
    }
    return names.toString();
  }
}

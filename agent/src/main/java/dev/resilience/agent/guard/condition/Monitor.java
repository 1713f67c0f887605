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

/**
 * Judges one guard's {@link Condition}. This object's lock guards its state. That lock is taken
 * after the breaker's, and before the trend's.
 */
public final class Monitor {
  private static final String NO_ANSWER = "no answer in time";

  static final long SECOND = 1_000_000_000;
  private static final long MINUTE = 60 * SECOND;

  /** Fewer failures or stuck calls than this may be the fault of the calls, not of the target. */
  private static final int SEVERAL = 3;

  private static final int ANSWERS_OF_A_RECOVERY = 5;

  /** Most guards never have trouble, and share this record until they do. It is never changed. */
  private static final Trouble NO_TROUBLE = new Trouble();

  public final Trend trend;

  private final Guard guard;
  private Trouble trouble = NO_TROUBLE;
  private volatile Condition latest = Condition.IDLE;
  private long latestSince;
  private long answersSeen;
  private long answeredAt = Trouble.LONG_AGO;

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
    addFault(cause, isInjected);
    trouble.extendRun(answers());
  }

  /**
   * Notes an attempt that has passed the slow threshold. A shadow rule's threshold does not count.
   */
  public synchronized void wasSlow(boolean isInjected) {
    if (guard.plan().isEnforced()) {
      addFault(NO_ANSWER, isInjected);
    }
  }

  private void addFault(String cause, boolean isInjected) {
    ownTrouble().addFault(cause, isInjected, guard.rule().injectsFaults(), guard.environment.now());
  }

  private Trouble ownTrouble() {
    if (trouble == NO_TROUBLE) {
      trouble = new Trouble();
    }
    return trouble;
  }

  /** Returns the condition that the breaker's change of state has brought about. */
  public synchronized Condition onTransition(Transition transition) {
    if (transition.to == State.CLOSED && guard.plan().isEnforced()) {
      ownTrouble().recover(guard.counters, answers(), guard.environment.now());
    } else if (transition.from == State.CLOSED) {
      ownTrouble().causeOfOpening = trouble.cause;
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
    return trouble.run(answers()) > 0;
  }

  public synchronized Assessment assess() {
    long now = guard.environment.now();
    Plan plan = guard.plan();
    long answers = answers();
    if (answers != answersSeen) {
      answersSeen = answers;
      answeredAt = now;
    }
    Assessment found = new Assessment();
    boolean hangs = findStuckCalls(found, plan, now);
    count(found, answers, now);
    if (!hangs && hasRecovered(found, plan, answers, now)) {
      ownTrouble().recover(guard.counters, answers(), now);
      count(found, answers, now);
    }
    found.symptom = judge(found, plan, hangs, now);
    found.isDrillOn = plan.rule.injectsFaults();
    found.condition = isDrill(found.symptom, plan) ? Condition.DRILL : found.symptom;
    rememberCondition(found, now);
    found.since = startOf(found, now);
    found.whyOpen = guard.transitions.whyOpen();
    found.limit = found.limited == 0 ? "" : limits();
    trend.note(found.condition, plan);
    return found;
  }

  /** A status that the rule ignores is an answer too, but a cancelled attempt is none. */
  private long answers() {
    return guard.counters.get(Count.SUCCESSFUL) + guard.counters.get(Count.IGNORED_ANSWERS);
  }

  /**
   * Returns whether the target hangs now. Calls that are stuck since an earlier hang do not count.
   */
  private boolean findStuckCalls(Assessment found, Plan plan, long now) {
    Traffic traffic = guard.traffic;
    long tooLong = trend.stuckAfterNanos(plan.timeoutNanos, now - answeredAt, now);
    found.stuck = traffic.inFlightFor(tooLong);
    found.oldestNanos = traffic.oldestInFlightNanos();
    // Either a stuck call began after the last answer, or several are stuck and more keep joining.
    long recentNanos = now - answeredAt + 2 * SECOND;
    if (found.stuck >= SEVERAL && latest != Condition.RECOVERING) {
      recentNanos = Math.max(recentNanos, tooLong + 2 * SECOND);
    }
    if (trouble.recoveredAt != Trouble.LONG_AGO) {
      recentNanos = Math.min(recentNanos, now - trouble.recoveredAt + SECOND);
    }
    return found.stuck > traffic.inFlightFor(recentNanos);
  }

  private void count(Assessment found, long answers, long now) {
    long answered = trend.lastMinute(Series.SUCCESSFUL) + trend.lastMinute(Series.IGNORED);
    // An answer that stalls counts as a timeout, after its attempt has counted as a success.
    found.failed =
        Math.max(
            sinceRecovery(Series.FAILED, trouble.failedAtRecovery),
            sinceRecovery(Series.TIMEOUTS, trouble.timeoutsAtRecovery));
    found.limited = sinceRecovery(Series.LIMITED, trouble.limitedAtRecovery);
    found.attempts = found.failed + Math.min(answered, answers - trouble.answersAtRecovery);
    found.cause = trouble.cause;
    found.causeOfOpening = trouble.causeOfOpening;
    found.run = trouble.run(answers);
    found.runNanos = now - trouble.runStartedAt;
  }

  private long sinceRecovery(Series count, long atRecovery) {
    return Math.min(trend.lastMinute(count), count.total(guard.counters) - atRecovery);
  }

  /** Calls from the outage may still time out after the recovery, so a recovery can be repeated. */
  private boolean hasRecovered(Assessment found, Plan plan, long answers, long now) {
    boolean isInDoubt =
        trouble.awaitsRecovery || (found.failed > 0 && now - trouble.recoveredAt < MINUTE);
    if (!isInDoubt || isOpen(plan) || found.run > 0 || now - answeredAt >= MINUTE) {
      return false;
    }
    return !trouble.hasFaults()
        || found.failed == 0
        || (trouble.answersSinceLastFailure(answers) >= ANSWERS_OF_A_RECOVERY
            && now - trouble.lastAt >= 2 * SECOND);
  }

  private static boolean isOpen(Plan plan) {
    return plan.isEnforced() && plan.breaker != null && plan.breaker.state() != State.CLOSED;
  }

  private Condition judge(Assessment found, Plan plan, boolean hangs, long now) {
    if (plan.rule.mode == Rule.Mode.OFF) {
      return Condition.OFF;
    } else if (plan.rule.mode == Rule.Mode.FORCED_OPEN) {
      return Condition.FORCED_OPEN;
    } else if (isOpen(plan)) {
      return Condition.DOWN;
    } else if (hangs) {
      return Condition.HANGING;
    } else if (found.failed > 0 && isFailing(found)) {
      return Condition.FAILING;
    } else if (found.failed > 0 && 20 * found.failed >= found.attempts) {
      return Condition.DEGRADED;
    } else if (found.limited > 0 && 20 * found.limited >= found.limited + found.attempts) {
      return Condition.LIMITED;
    } else if (now - trouble.recoveredAt < MINUTE) {
      return Condition.RECOVERING;
    } else if (found.stuck >= SEVERAL) {
      return Condition.DEGRADED;
    }
    boolean hasCalls = trend.lastMinute(Series.CALLS) + found.attempts + guard.inFlight() > 0;
    return hasCalls ? Condition.HEALTHY : Condition.IDLE;
  }

  /**
   * A busy guard has short runs of failures by chance, so a run must also have lasted. A third is
   * enough, since a pool may lend a connection for each statement that then fails.
   */
  private static boolean isFailing(Assessment found) {
    return (found.run >= SEVERAL && found.runNanos >= SECOND)
        || (found.failed >= SEVERAL && 3 * found.failed >= found.attempts);
  }

  private boolean isDrill(Condition symptom, Plan plan) {
    if (symptom == Condition.HANGING) {
      return plan.rule.injectsFaults()
          && plan.rule.inject != null
          && plan.rule.inject.delay != null
          && guard.traffic.oldestInFlightNanos()
              <= Environment.nanos(plan.rule.inject.delay) + SECOND;
    }
    return (symptom.isOutage() || symptom == Condition.DEGRADED) && trouble.isInjected();
  }

  private void rememberCondition(Assessment found, long now) {
    if (found.symptom.isOutage() || trouble != NO_TROUBLE) {
      ownTrouble().follow(found, now);
    }
    if (found.condition != latest) {
      latest = found.condition;
      latestSince = now;
    }
  }

  private long startOf(Assessment found, long now) {
    switch (found.symptom) {
      case DOWN:
        return now - guard.transitions.outageNanos(now);
      case HANGING:
        return trouble.hangStartedAt;
      case FAILING:
      case DEGRADED:
        if (!trouble.hasFaults() || found.failed == 0) {
          return now - found.oldestNanos;
        }
        return Math.max(trouble.episodeStartedAt, trouble.recoveredAt);
      case FORCED_OPEN:
      case LIMITED:
        return latestSince;
      case RECOVERING:
        return trouble.recoveredAt;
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

package dev.resilience.agent.guard.condition;

import dev.resilience.agent.guard.stats.Counters;

/**
 * A guard's latest failures, its hang and its last recovery. An episode of failures lasts until the
 * guard is well again, and a run only until the next answer. The lock of the {@link Monitor} guards
 * all of it.
 */
final class Trouble {
  /** This time lies a minute before the start, so nothing recent happened at it. */
  static final long LONG_AGO = -60_000_000_000L;

  String cause = "";

  /** The cause at the moment when the breaker last left its closed state. */
  String causeOfOpening = "";

  long lastAt = LONG_AGO;
  long episodeStartedAt;
  long runStartedAt;

  /** Whether the next failure begins a new episode. */
  private boolean isEpisodeOver = true;

  long hangStartedAt = LONG_AGO;
  boolean awaitsRecovery;
  long recoveredAt = LONG_AGO;

  /** The guard had these counts when it last recovered. Earlier failures no longer count. */
  long failedAtRecovery;

  long timeoutsAtRecovery;
  long answersAtRecovery;
  long limitedAtRecovery;

  private long run;
  private long answersBeforeRun;

  /** The number of the episode's faults that were injected, less the number of real ones. */
  private long injectedSurplus;

  /**
   * Notes an attempt that failed or was slow.
   *
   * @param isDrillOn whether the rule injects faults now
   */
  void addFault(String what, boolean isInjected, boolean isDrillOn, long now) {
    if (isEpisodeOver) {
      isEpisodeOver = false;
      episodeStartedAt = now;
      injectedSurplus = 0;
    }
    injectedSurplus = isInjected ? injectedSurplus + 1 : isDrillOn ? injectedSurplus - 1 : 0;
    cause = what;
    lastAt = now;
  }

  /** Follows {@link #addFault} for an attempt that failed. */
  void extendRun(long answers) {
    if (run(answers) == 0) {
      run = 0;
      runStartedAt = lastAt;
      answersBeforeRun = answers;
    }
    run++;
  }

  /** The number of attempts that have failed since the last answer. */
  long run(long answers) {
    return answers == answersBeforeRun ? run : 0;
  }

  long answersSinceLastFailure(long answers) {
    return answers - answersBeforeRun;
  }

  boolean hasFaults() {
    return lastAt != LONG_AGO;
  }

  /** Whether an episode is under way, and a drill has caused most of its faults. */
  boolean isInjected() {
    return !isEpisodeOver && injectedSurplus > 0;
  }

  void recover(Counters counters, long answers, long now) {
    if (awaitsRecovery) {
      awaitsRecovery = false;
      recoveredAt = now;
    }
    failedAtRecovery = Series.FAILED.total(counters);
    limitedAtRecovery = Series.LIMITED.total(counters);
    timeoutsAtRecovery = Series.TIMEOUTS.total(counters);
    answersAtRecovery = answers;
  }

  /** Notes the start or the end of an outage, a hang or an episode. */
  void follow(Assessment found, long now) {
    awaitsRecovery = found.symptom.isOutage() || (awaitsRecovery && found.symptom.isTrouble());
    if (found.symptom != Condition.HANGING) {
      hangStartedAt = LONG_AGO;
    } else if (hangStartedAt == LONG_AGO) {
      // A call that has been stuck since before the last recovery is no part of this hang.
      hangStartedAt = Math.max(now - found.oldestNanos, recoveredAt);
    }
    boolean isWell = !found.symptom.isTrouble() || found.symptom == Condition.LIMITED;
    isEpisodeOver |= isWell && found.run == 0 && now - lastAt >= Monitor.SECOND;
  }
}

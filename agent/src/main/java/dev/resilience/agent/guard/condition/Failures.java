package dev.resilience.agent.guard.condition;

/**
 * A guard's latest failures. An episode of them lasts until the guard is well again, and a run only
 * until the next answer. The lock of the {@link Monitor} guards all of it.
 */
final class Failures {
  String cause = "";

  /** The cause at the moment when the breaker last left its closed state. */
  String causeOfOpening = "";

  long lastAt;
  long episodeStartedAt;
  long runStartedAt;

  /** Whether the next failure begins a new episode. */
  boolean isEpisodeOver = true;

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

  boolean areInjected() {
    return injectedSurplus > 0;
  }
}

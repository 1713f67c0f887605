package dev.resilience.agent.guard.scenario;

/**
 * What the target does with one attempt.
 *
 * @param answer null for a failure
 * @param inside runs on the attempt's thread as the attempt begins
 */
record Reply(String answer, long millis, Runnable inside) {
  static Reply answers(String answer) {
    return new Reply(answer, 0, () -> {});
  }

  static Reply fails() {
    return answers(null);
  }

  /** Answers "late" after a minute, unless it is stopped. */
  static Reply hangs() {
    return answers("late").after(60_000);
  }

  Reply after(long delayMillis) {
    return new Reply(answer, delayMillis, inside);
  }

  Reply doing(Runnable work) {
    return new Reply(answer, millis, work);
  }
}

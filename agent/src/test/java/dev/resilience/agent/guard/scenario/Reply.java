package dev.resilience.agent.guard.scenario;

import java.io.IOException;

/**
 * What the target does with one attempt.
 *
 * @param answer the text to answer with, or the exception to fail with
 * @param inside runs on the attempt's thread as the attempt begins
 */
record Reply(Object answer, long millis, Runnable inside) {
  static Reply answers(String answer) {
    return new Reply(answer, 0, () -> {});
  }

  static Reply fails() {
    return throwing(new IOException("failed"));
  }

  static Reply throwing(Exception thrown) {
    return new Reply(thrown, 0, () -> {});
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

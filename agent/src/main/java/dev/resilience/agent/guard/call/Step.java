package dev.resilience.agent.guard.call;

/** What a {@link Call} asks of its driver next. */
public enum Step {
  /** Run an attempt, and report its outcome. */
  RUN,
  /** Wait, then ask for admission again. */
  WAIT,
  /** Try the fallbacks. */
  FALL_BACK,
  /** Hand the outcome to the caller. */
  DONE
}

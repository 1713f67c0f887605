package dev.resilience.agent.protocols.http;

/** What is known of one copy of a request, from the least to the most dangerous to repeat. */
enum SendState {
  NEVER_LEFT,
  /** The server has answered, and so has finished with it. */
  FINISHED,
  MAY_BE_RUNNING;

  static SendState ofStatus(int status) {
    return Repeats.mayStillBeRunning(status) ? MAY_BE_RUNNING : FINISHED;
  }

  SendState orWorse(SendState other) {
    return compareTo(other) >= 0 ? this : other;
  }
}

package dev.resilience.agent.policy.breaker;

/** One change of a breaker's state. */
public final class Transition {
  public final State from;
  public final State to;

  /** Why, in the words of the log: "letting 3 probes through". */
  public final String reason;

  /** On closing, the time since the breaker was last closed; otherwise 0. */
  public final long nanosDown;

  /** On closing, how long to ramp up for if the rule does not say; otherwise 0. */
  public final long rampUpNanos;

  /** Whether it belongs to a round of probes that repeats one reported within the last minute. */
  public final boolean routine;

  Transition(
      State from, State to, String reason, long nanosDown, long rampUpNanos, boolean routine) {
    this.from = from;
    this.to = to;
    this.reason = reason;
    this.nanosDown = nanosDown;
    this.rampUpNanos = rampUpNanos;
    this.routine = routine;
  }

  @Override
  public String toString() {
    return from + " -> " + to + ", " + reason;
  }
}

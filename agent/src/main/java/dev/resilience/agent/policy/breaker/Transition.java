package dev.resilience.agent.policy.breaker;

/** One change of a breaker's state. */
public final class Transition {
  public final State from;
  public final State to;

  /** Why, in the words of the log: "letting 3 probes through". */
  public final String reason;

  public final long nanosInPreviousState;

  /** On closing, the time since the breaker was last closed; otherwise 0. */
  public final long nanosDown;

  Transition(State from, State to, String reason, long nanosInPreviousState, long nanosDown) {
    this.from = from;
    this.to = to;
    this.reason = reason;
    this.nanosInPreviousState = nanosInPreviousState;
    this.nanosDown = nanosDown;
  }

  @Override
  public String toString() {
    return from + " -> " + to + ", " + reason;
  }
}

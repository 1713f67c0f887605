package dev.resilience.agent.policy.breaker;

/**
 * A breaker at one moment. The calls are those of the window while closed, those that opened it
 * while open, and the probes while half-open.
 */
public final class Snapshot {
  public final State state;
  public final long nanosInState;
  public final long bufferedCalls;
  public final long failedCalls;
  public final long slowCalls;
  public final long slowFailedCalls;

  /** From 0 to 100, or -1 below the minimum number of calls. */
  public final double failureRate;

  /** From 0 to 100, or -1 below the minimum number of calls. */
  public final double slowCallRate;

  Snapshot(State state, long nanosInState, Tally tally) {
    this.state = state;
    this.nanosInState = nanosInState;
    this.bufferedCalls = tally.calls;
    this.failedCalls = tally.failed;
    this.slowCalls = tally.slow;
    this.slowFailedCalls = tally.slowFailed;
    this.failureRate = tally.rate(failedCalls);
    this.slowCallRate = tally.rate(slowCalls);
  }
}

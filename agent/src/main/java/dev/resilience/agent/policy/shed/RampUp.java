package dev.resilience.agent.policy.shed;

import dev.resilience.agent.runtime.Clock;

/** The share of calls to admit while a target warms up after its breaker has closed. */
public final class RampUp {
  private static final double FIRST_SHARE = 0.05;

  private final Clock clock;
  private volatile long closedAt;

  /** Spares a warm target the clock. */
  private volatile boolean warming;

  public RampUp(Clock clock) {
    this.clock = clock;
  }

  public void start() {
    closedAt = clock.nanoTime();
    warming = true;
  }

  public void stop() {
    warming = false;
  }

  /** It stays true until {@link #admitted} has seen the end of the ramp. */
  public boolean isUnderWay() {
    return warming;
  }

  /** From 0 to 1, growing evenly over the duration. */
  public double admitted(long durationNanos) {
    if (!warming) {
      return 1;
    }
    double progress =
        durationNanos == 0 ? 1 : (clock.nanoTime() - closedAt) / (double) durationNanos;
    if (progress >= 1) {
      warming = false;
    }
    return Math.min(1, FIRST_SHARE + (1 - FIRST_SHARE) * progress);
  }
}

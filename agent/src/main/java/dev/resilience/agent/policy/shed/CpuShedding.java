package dev.resilience.agent.policy.shed;

/** The share of calls to admit, so that the process's CPU use settles at a threshold. */
public final class CpuShedding {
  /** Some always pass: the CPU may be busy with something that shedding does not relieve. */
  private static final double LEAST = 0.05;

  /** At full load nothing tells how far over it is, so the share falls at least this fast. */
  private static final double SATURATED_STEP = 0.92;

  private static final double LARGEST_RISE = 1.15;

  /** Written by the one thread that ticks. */
  private volatile double admitted = 1;

  private int ticksAbove;

  /** Both from 0 to 100. Call about ten times a second. */
  public void tick(double cpu, double threshold) {
    ticksAbove = cpu > threshold ? ticksAbove + 1 : 0;
    if (admitted == 1 && ticksAbove < 3) {
      return; // A collection or a compilation is no overload.
    }
    // Half of the correction, since a reading lags behind the calls that caused it.
    double step = Math.min(LARGEST_RISE, Math.sqrt(threshold / Math.max(1, cpu)));
    admitted =
        Math.max(
            LEAST,
            Math.min(
                1,
                admitted
                    * (cpu > Math.max(99, threshold) ? Math.min(step, SATURATED_STEP) : step)));
  }

  /** From 0 to 1. */
  public double admitted() {
    return admitted;
  }
}

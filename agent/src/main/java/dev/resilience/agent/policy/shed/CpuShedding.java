package dev.resilience.agent.policy.shed;

import java.util.concurrent.atomic.LongAdder;

/**
 * The share of calls to admit, so that the process's CPU use settles at a threshold. At full load
 * the CPU does not tell how far over it is, but the share of calls that get done does.
 *
 * <p>One thread ticks, and owns all but the count of offers.
 */
public final class CpuShedding {
  /** Some always pass: the CPU may be busy with something that shedding does not relieve. */
  private static final double LEAST = 0.05;

  private static final double LARGEST_RISE = 1.15;
  private static final double LARGEST_FALL = 0.6;

  /** What is left of a reading after a tick. One alone is too noisy, so a second's are averaged. */
  private static final double MEMORY = 0.9;

  private final LongAdder offers = new LongAdder();
  private volatile double admitted = 1;
  private int ticksAbove;
  private long offersBefore;
  private long endedBefore;

  /** Sums that fade, since the overload began. */
  private double readings;

  private double recentCpu;
  private double recentOffers;
  private double recentEnded;

  /** Counts a call, and gives the share of them to admit. */
  public double offer() {
    offers.increment();
    return admitted;
  }

  /**
   * Call about ten times a second.
   *
   * @param cpu from 0 to 100, as is the threshold
   * @param ended how many calls have run to their end so far
   */
  public void tick(double cpu, double threshold, long ended) {
    ticksAbove = cpu > threshold ? ticksAbove + 1 : 0;
    double kept = admitted == 1 && ticksAbove <= 1 ? 0 : MEMORY;
    long offered = offers.sum();
    // Calls may have ended before the rule had this section.
    endedBefore = readings == 0 ? ended : endedBefore;
    readings = readings * kept + 1;
    recentCpu = recentCpu * kept + cpu;
    recentOffers = recentOffers * kept + (offered - offersBefore);
    recentEnded = recentEnded * kept + (ended - endedBefore);
    offersBefore = offered;
    endedBefore = ended;
    if (admitted == 1 && ticksAbove < 3) {
      return; // A collection or a compilation is no overload.
    }
    admitted = Math.max(LEAST, Math.min(1, next(threshold / Math.max(1, recentCpu / readings))));
  }

  /** The room is the threshold over the CPU in use. */
  private double next(double room) {
    double fitting = room * (recentOffers < 1 ? admitted : recentEnded / recentOffers);
    // With CPU to spare the share grows, even if calls hang or something else turns them away.
    double lowest = admitted * (room < 1 ? LARGEST_FALL : 1 + (room - 1) * (1 - MEMORY));
    return Math.min(admitted * LARGEST_RISE, Math.max(lowest, fitting));
  }

  /** From 0 to 1. */
  public double admitted() {
    return admitted;
  }
}

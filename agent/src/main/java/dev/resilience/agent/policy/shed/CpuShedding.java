package dev.resilience.agent.policy.shed;

import java.util.concurrent.atomic.LongAdder;

/**
 * The share of calls to admit, so that the process's CPU use settles at a threshold. At full load
 * the CPU does not tell how far over it is, but the share of calls that get done does.
 *
 * <p>Calls pile up before shedding begins, and those that are let in wait behind them. What lies
 * above the threshold would take many seconds to work them off, so fewer are let in meanwhile.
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

  /** Below this use of the CPU, calls in flight are waiting for something else. */
  private static final double SATURATED = 95;

  /** A backlog is worked off at the rate that would clear it in so many ticks. */
  private static final double TICKS_TO_CLEAR = 10;

  /** The least that a backlog leaves of the share that would fit. */
  private static final double LEAST_WHILE_CLEARING = 0.5;

  /** How much of a rise in the calls in flight comes to be taken as usual, in a tick. */
  private static final double HABITUATION = 0.01;

  private final LongAdder offers = new LongAdder();
  private volatile double admitted = 1;
  private int ticksAbove;
  private long offersBefore;
  private long endedBefore;
  private double usualInFlight;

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
   * @param inFlight how many have begun and not ended
   */
  public void tick(double cpu, double threshold, long ended, int inFlight) {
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
    usualInFlight = Math.min(inFlight, usualInFlight + (inFlight - usualInFlight) * HABITUATION);
    if (admitted == 1 && ticksAbove < 3) {
      return; // A collection or a compilation is no overload.
    }
    double use = Math.max(1, recentCpu / readings);
    double backlog = use > Math.max(threshold, SATURATED) ? inFlight - usualInFlight : 0;
    admitted = Math.max(LEAST, Math.min(1, next(threshold / use, backlog)));
  }

  /** The room is the threshold over the CPU in use. */
  private double next(double room, double backlog) {
    double fitting = room * (recentOffers < 1 ? admitted : recentEnded / recentOffers);
    double cleared = Math.max(1, TICKS_TO_CLEAR * recentEnded / readings);
    fitting *= Math.max(LEAST_WHILE_CLEARING, 1 - backlog / cleared);
    // With CPU to spare the share grows, even if calls hang or something else turns them away.
    double lowest = admitted * (room < 1 ? LARGEST_FALL : 1 + (room - 1) * (1 - MEMORY));
    return Math.min(admitted * LARGEST_RISE, Math.max(lowest, fitting));
  }

  /** From 0 to 1. */
  public double admitted() {
    return admitted;
  }
}

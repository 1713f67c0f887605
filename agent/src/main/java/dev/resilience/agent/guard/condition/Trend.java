package dev.resilience.agent.guard.condition;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.stats.BucketCounts;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Histogram;
import dev.resilience.agent.guard.stats.RecentLatency;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.bulkhead.AdaptiveLimit;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * One guard's figures for each slot of the last 15 minutes. This object's monitor guards them, and
 * no other lock is taken under it.
 */
@SuppressWarnings("EnumOrdinal")
public final class Trend {
  public static final int SLOTS = 180;
  public static final long SLOT_NANOS = 5_000_000_000L;

  private static final int SLOTS_A_MINUTE = 12;
  private static final int COLUMNS = Series.values().length;

  private final Guard guard;
  private final History history = new History(SLOTS, COLUMNS);
  private final RecentLatency recent;
  private final StuckThreshold stuckThreshold = new StuckThreshold();

  /**
   * What the ended slots have counted of each series, by ordinal. The array ends with the last
   * series that has a count, which for a healthy guard is the second.
   */
  private long[] totals = {};

  private BucketCounts latenciesAtSlotStart = BucketCounts.NONE;
  private long slotStartedAt;
  private long bulkheadRejections;

  // The four fields below hold the extremes of the slot that is running.
  private int peak;
  private int highestLimit;
  private Condition worst = Condition.OFF;
  private char worstBreaker;

  Trend(Guard guard, long now) {
    this.guard = guard;
    slotStartedAt = now - now % SLOT_NANOS; // A short first slot would make one call a high rate.
    recent = new RecentLatency(30_000_000_000L, now);
  }

  /** Notes what is so now, in case it is the worst of its slot. */
  synchronized void note(Condition condition, Plan plan) {
    worst = condition.compareTo(worst) < 0 ? condition : worst;
    // The letters c, h and o sort from the best state to the worst.
    worstBreaker = (char) Math.max(worstBreaker, initialOfBreaker(plan));
    highestLimit = Math.max(highestLimit, limitOf(plan));
  }

  private static char initialOfBreaker(Plan plan) {
    if (plan.breaker == null || plan.rule.mode == Rule.Mode.OFF) {
      return 0;
    }
    State state = plan.rule.mode == Rule.Mode.FORCED_OPEN ? State.OPEN : plan.breaker.state();
    return state == State.OPEN ? 'o' : state == State.HALF_OPEN ? 'h' : 'c';
  }

  /** Returns the bulkhead's limit, or 0 if there is none. */
  public static int limitOf(Plan plan) {
    int limit = plan.bulkhead == null ? 0 : plan.bulkhead.calls.limit();
    return AdaptiveLimit.isNone(plan.rule.bulkhead, limit) ? 0 : limit;
  }

  void tick(Condition condition, Plan plan, long now) {
    long slotsEnded = now / SLOT_NANOS - slotStartedAt() / SLOT_NANOS;
    // The breaker's lock comes before this object's monitor.
    double failureRate =
        slotsEnded == 0 || plan.breaker == null ? -1 : plan.breaker.snapshot().failureRate;
    synchronized (this) {
      long rejections = guard.counters.get(Count.REJECTED_BULKHEAD);
      // A shared bulkhead may have been full of other guards' calls, between two ticks.
      int full = rejections == bulkheadRejections ? 0 : limitOf(plan);
      bulkheadRejections = rejections;
      peak =
          Math.max(
              Math.max(peak, full), Math.max(guard.traffic.peakOfLastTick(), guard.inFlight()));
      // After a pause of the JVM several slots have ended.
      for (long slot = 0; slot < Math.min(slotsEnded, SLOTS); slot++) {
        endSlot(plan, failureRate, now);
        note(condition, plan);
      }
    }
  }

  private void endSlot(Plan plan, double failureRate, long now) {
    int[] row = new int[COLUMNS];
    boolean hasCounts = false;
    for (Series count : Series.COUNTS) {
      long added = Math.min(Integer.MAX_VALUE, count.total(guard.counters) - atSlotStart(count));
      if (added > 0) { // The number of calls dips while one of them is in its retry.
        if (count.ordinal() >= totals.length) {
          totals = Arrays.copyOf(totals, count.ordinal() + 1);
        }
        totals[count.ordinal()] += added;
        row[count.ordinal()] = (int) added;
        hasCounts = true;
      }
    }
    long[] latencies = latencies();
    long[] recentLatencies = recent.update(latencies, now);
    if (hasCounts) {
      long[] inSlot = latenciesAtSlotStart.growthTo(latencies);
      latenciesAtSlotStart = latenciesAtSlotStart.advancedTo(latencies);
      row[Series.MILLIS.ordinal()] = (int) Math.max(1, (now - slotStartedAt) / 1_000_000);
      row[Series.P50.ordinal()] = bucketNumber(inSlot, 0.5);
      row[Series.P95.ordinal()] = bucketNumber(inSlot, 0.95);
      row[Series.P99.ordinal()] = bucketNumber(inSlot, 0.99);
      int answers = row[Series.SUCCESSFUL.ordinal()] + row[Series.IGNORED.ordinal()];
      if (answers > 0 && row[Series.TIMEOUTS.ordinal()] == 0) {
        stuckThreshold.learn(inSlot, recentLatencies, latencies, now);
      }
    }
    if (plan.rule.circuitBreaker != null && plan.rule.mode != Rule.Mode.OFF) {
      Series rate = plan.isEnforced() ? Series.FAILURE_RATE : Series.SIMULATED_FAILURE_RATE;
      row[rate.ordinal()] = tenths(failureRate);
      row[Series.THRESHOLD.ordinal()] = tenths(plan.rule.circuitBreaker.failureRateThreshold);
    }
    row[Series.IN_FLIGHT.ordinal()] = peak;
    row[Series.LIMIT.ordinal()] = highestLimit;
    row[Series.CONDITION.ordinal()] = worst.letter;
    row[Series.BREAKER.ordinal()] = worstBreaker;
    history.add(row);
    slotStartedAt = now;
    peak = 0;
    highestLimit = 0;
    worst = Condition.OFF;
    worstBreaker = 0;
  }

  private static int tenths(double percent) {
    return percent < 0 ? 0 : 1 + (int) Math.round(percent * 10);
  }

  private static int bucketNumber(long[] counts, double quantile) {
    long nanos = Histogram.quantileNanos(counts, quantile);
    int number = 0;
    while (number < Histogram.BUCKETS && Histogram.upperNanos(number) <= nanos) {
      number++;
    }
    return number;
  }

  private long[] latencies() {
    long[] sum = new long[Histogram.BUCKETS];
    for (Verdict verdict : Verdict.values()) {
      Histogram histogram = guard.traffic.latency(verdict);
      if (histogram != null) {
        long[] counts = histogram.counts();
        for (int bucket = 0; bucket < sum.length; bucket++) {
          sum[bucket] += counts[bucket];
        }
      }
    }
    return sum;
  }

  private long atSlotStart(Series count) {
    return count.ordinal() < totals.length ? totals[count.ordinal()] : 0;
  }

  /** What one of {@link Series#COUNTS} has gained in the running slot and the minute before it. */
  public synchronized long lastMinute(Series count) {
    long aMinuteEarlier = atSlotStart(count);
    if (aMinuteEarlier > 0) {
      for (int added : history.last(SLOTS_A_MINUTE, count.ordinal())) {
        aMinuteEarlier -= added;
      }
    }
    return Math.max(0, count.total(guard.counters) - aMinuteEarlier);
  }

  /** The histogram of the attempts that ended in the last 30 to 60 seconds. */
  public synchronized long[] recentLatencies(long now) {
    return recent.update(latencies(), now);
  }

  synchronized long stuckAfterNanos(long timeoutNanos, long silentNanos, long now) {
    return stuckThreshold.stuckAfterNanos(timeoutNanos, silentNanos, now);
  }

  /** The last slot of the history ended at this time. */
  public synchronized long slotStartedAt() {
    return slotStartedAt;
  }

  /** A series' value for each slot that has ended, oldest first; NaN where there is none. */
  public synchronized List<Double> values(Series series) {
    int[] stored = history.last(SLOTS, series.ordinal());
    List<Double> values = new ArrayList<>(Collections.nCopies(SLOTS - stored.length, Double.NaN));
    for (int value : stored) {
      values.add(decode(series, value));
    }
    return values;
  }

  /** Gives latencies in milliseconds, and rates in percent. */
  private static double decode(Series series, int value) {
    switch (series) {
      case P50:
      case P95:
      case P99:
        return value == 0 ? Double.NaN : Histogram.upperNanos(value - 1) / 1e6;
      case FAILURE_RATE:
      case SIMULATED_FAILURE_RATE:
      case THRESHOLD:
        return value == 0 ? Double.NaN : (value - 1) / 10.0;
      case LIMIT:
      case MILLIS:
        return value == 0 ? Double.NaN : value;
      default:
        return value;
    }
  }

  /** Returns the letter of each slot's worst condition, with "-" before the guard's first call. */
  public synchronized String conditions() {
    return timeline(Series.CONDITION, worst.letter);
  }

  /** Returns such a timeline of the breaker's worst state in each slot, by its initial. */
  public synchronized String breakerStates() {
    return timeline(Series.BREAKER, worstBreaker);
  }

  private String timeline(Series series, char running) {
    int[] stored = history.last(SLOTS - 1, series.ordinal());
    char[] letters = new char[SLOTS];
    for (int i = 0; i < stored.length; i++) {
      letters[SLOTS - 1 - stored.length + i] = (char) stored[i];
    }
    letters[SLOTS - 1] = running;
    return new String(letters).replace((char) 0, '-');
  }
}

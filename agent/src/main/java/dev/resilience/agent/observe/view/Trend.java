package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.Bulkheads;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.stats.Histogram;
import dev.resilience.agent.guard.stats.Transitions;
import dev.resilience.agent.observe.json.Json;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.spi.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One guard's figures for each slot of the timeline. Only the admin server's thread uses it. */
final class Trend {
  private static final int SLOTS_A_MINUTE = (int) (60_000_000_000L / Transitions.SLOT_NANOS);
  private static final int[] PERCENTILES = {50, 95, 99};

  private final Guard guard;
  private final Map<Flow, Ring> flows = new EnumMap<>(Flow.class);
  private final Map<Flow, Long> totals = new EnumMap<>(Flow.class);
  private final Ring failureRate;
  private final Ring inFlight;
  private final Ring[] percentiles;
  private final RecentLatency recent;
  private long[] latencies = new long[Histogram.BUCKETS];

  /** The latest values, oldest first; NaN where there is none. */
  private static final class Ring {
    private final float[] values;
    private int next;

    Ring(int slots) {
      values = new float[slots];
      Arrays.fill(values, Float.NaN);
    }

    void add(double value) {
      values[next] = (float) value;
      next = (next + 1) % values.length;
    }

    List<Double> last(int count) {
      List<Double> last = new ArrayList<>();
      for (int age = count; age > 0; age--) {
        last.add(
            age > values.length ? Double.NaN : values[Math.floorMod(next - age, values.length)]);
      }
      return last;
    }
  }

  /**
   * Starts a guard's trend.
   *
   * @param fromZero false if what the guard has counted so far belongs to no slot
   * @param keepsHistory false to keep only the last minute
   */
  Trend(Guard guard, boolean fromZero, boolean keepsHistory) {
    int slots = keepsHistory ? Transitions.SLOTS : SLOTS_A_MINUTE;
    failureRate = new Ring(slots);
    inFlight = new Ring(slots);
    percentiles = new Ring[] {new Ring(slots), new Ring(slots), new Ring(slots)};
    this.guard = guard;
    recent = new RecentLatency(30_000_000_000L, guard.environment.now());
    for (Flow flow : Flow.values()) {
      flows.put(flow, new Ring(slots));
      totals.put(flow, fromZero ? 0 : flow.total(guard.counters));
    }
    if (!fromZero) {
      latencies = latencies();
    }
  }

  /** Ends a slot. */
  void sample() {
    flows.forEach(
        (flow, ring) -> {
          long total = flow.total(guard.counters);
          ring.add((double) (total - totals.getOrDefault(flow, 0L)));
          totals.put(flow, total);
        });
    CircuitBreaker breaker = guard.plan().breaker;
    double rate = breaker == null ? -1 : breaker.snapshot().failureRate;
    failureRate.add(rate < 0 ? Double.NaN : rate);
    inFlight.add(inFlight(guard));
    long[] soFar = latencies();
    long[] inSlot = RecentLatency.difference(soFar, latencies);
    latencies = soFar;
    recent.update(soFar, guard.environment.now());
    for (int i = 0; i < PERCENTILES.length; i++) {
      percentiles[i].add(millis(inSlot, PERCENTILES[i]));
    }
  }

  /** Permits in use where there is a bulkhead, which may be shared. */
  static int inFlight(Guard guard) {
    Bulkheads bulkhead = guard.plan().bulkhead;
    return bulkhead == null ? guard.traffic.inFlight() : bulkhead.inUse();
  }

  long lastMinute(Flow flow) {
    double sum = (double) (flow.total(guard.counters) - totals.getOrDefault(flow, 0L));
    for (double value : Objects.requireNonNull(flows.get(flow)).last(SLOTS_A_MINUTE)) {
      sum += Double.isNaN(value) ? 0 : value;
    }
    return (long) sum;
  }

  Json lastMinute() {
    Json json = new Json();
    for (Flow flow : Flow.values()) {
      json.add(Counts.word(flow), lastMinute(flow));
    }
    long[] counts = recent.update(latencies(), guard.environment.now());
    for (int percentile : PERCENTILES) {
      json.add("p" + percentile + "Millis", millis(counts, percentile));
    }
    return json;
  }

  Json history() {
    Json json = new Json();
    flows.forEach((flow, ring) -> json.add(Counts.word(flow), ring.last(Transitions.SLOTS)));
    for (int i = 0; i < PERCENTILES.length; i++) {
      json.add("p" + PERCENTILES[i] + "Millis", percentiles[i].last(Transitions.SLOTS));
    }
    return json.add("failureRate", failureRate.last(Transitions.SLOTS))
        .add("inFlight", inFlight.last(Transitions.SLOTS));
  }

  private long[] latencies() {
    long[] sum = new long[Histogram.BUCKETS];
    for (Verdict verdict : Verdict.values()) {
      Histogram histogram = guard.traffic.latency(verdict);
      if (histogram != null) {
        long[] counts = histogram.counts();
        Arrays.setAll(sum, bucket -> sum[bucket] + counts[bucket]);
      }
    }
    return sum;
  }

  private static double millis(long[] counts, int percentile) {
    long nanos = Histogram.quantileNanos(counts, percentile / 100.0);
    return nanos < 0 ? Double.NaN : nanos / 1e6;
  }
}

package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.distribution.CountAtBucket;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import java.util.concurrent.TimeUnit;

/**
 * A timer's histogram as exporters want it: bounds in seconds, and a count for each bucket alone.
 */
public final class Buckets {
  public final double[] bounds;

  /** There is one count more than there are bounds. The last is for all longer durations. */
  public final long[] counts;

  public Buckets(HistogramSnapshot snapshot) {
    CountAtBucket[] cumulative = snapshot.histogramCounts();
    bounds = new double[cumulative.length];
    counts = new long[cumulative.length + 1];
    long below = 0;
    for (int i = 0; i < cumulative.length; i++) {
      bounds[i] = cumulative[i].bucket(TimeUnit.SECONDS);
      counts[i] = (long) cumulative[i].count() - below;
      below += counts[i];
    }
    counts[cumulative.length] = snapshot.count() - below;
  }
}

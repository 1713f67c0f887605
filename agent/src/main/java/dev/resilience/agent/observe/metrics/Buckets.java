package dev.resilience.agent.observe.metrics;

/** A timer's histogram as exporters want it: in seconds, with a count for each bucket alone. */
public final class Buckets {
  public final double[] bounds;

  /** There is one count more than there are bounds. The last is for all longer durations. */
  public final long[] counts;

  public final long count;
  public final double sum;

  /** This is the longest of the recent durations. */
  final double max;

  /** Takes for each bound how many of the durations were within it. */
  Buckets(long[] boundNanos, long[] within, long count, long totalNanos, long maxNanos) {
    bounds = new double[within.length];
    counts = new long[within.length + 1];
    long below = 0;
    for (int i = 0; i < within.length; i++) {
      bounds[i] = boundNanos[i] / 1e9;
      counts[i] = within[i] - below;
      below = within[i];
    }
    counts[within.length] = count - below;
    this.count = count;
    sum = totalNanos / 1e9;
    max = maxNanos / 1e9;
  }
}

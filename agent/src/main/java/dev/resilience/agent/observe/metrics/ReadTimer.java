package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.micrometer.core.instrument.noop.NoopTimer;
import java.util.function.Supplier;

/**
 * A timer that records nothing. Exporters take its snapshot, which is a histogram kept elsewhere.
 */
final class ReadTimer extends NoopTimer {
  private Supplier<HistogramSnapshot> source = () -> HistogramSnapshot.empty(0, 0, 0);

  ReadTimer(Meter.Id id) {
    super(id);
  }

  /** The source gives nanoseconds, and counts that include those of the buckets below. */
  void readFrom(Supplier<HistogramSnapshot> histogram) {
    source = histogram;
  }

  @Override
  public HistogramSnapshot takeSnapshot() {
    return source.get();
  }
}

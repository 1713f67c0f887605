package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.micrometer.core.instrument.noop.NoopTimer;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A timer that records nothing and reads a histogram kept elsewhere, which Micrometer lacks. */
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

  @Override
  public long count() {
    return takeSnapshot().count();
  }

  @Override
  public double totalTime(TimeUnit unit) {
    return takeSnapshot().total(unit);
  }

  @Override
  public double max(TimeUnit unit) {
    return takeSnapshot().max(unit);
  }
}

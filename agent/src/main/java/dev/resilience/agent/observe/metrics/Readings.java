package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.micrometer.core.instrument.noop.NoopTimer;

/** Meters that record nothing. Each holds the value that it has in one export. */
final class Readings {
  private Readings() {}

  static Gauge gauge(Meter.Id id, double value) {
    return new Gauge() {
      @Override
      public Meter.Id getId() {
        return id;
      }

      @Override
      public double value() {
        return value;
      }
    };
  }

  static FunctionCounter counter(Meter.Id id, double count) {
    return new FunctionCounter() {
      @Override
      public Meter.Id getId() {
        return id;
      }

      @Override
      public double count() {
        return count;
      }
    };
  }

  static Timer timer(Meter.Id id, HistogramSnapshot histogram) {
    return new NoopTimer(id) {
      @Override
      public HistogramSnapshot takeSnapshot() {
        return histogram;
      }
    };
  }
}

package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.Measurement;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Statistic;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.micrometer.core.instrument.internal.DefaultMeter;
import io.micrometer.core.instrument.noop.NoopTimer;
import java.util.Collections;
import java.util.function.Consumer;

/** Makes meters that have some tags in common, and hands each to an exporter. */
final class MeterGroup {
  private final Consumer<Meter> exporter;
  private final Tags tags;

  /** Meters with one name, which differ in the value of one tag. */
  interface Family {
    void export(String tagValue, double value);

    default Family add(String tagValue, double value) {
      export(tagValue, value);
      return this;
    }
  }

  MeterGroup(Consumer<Meter> exporter, Tags tags) {
    this.exporter = exporter;
    this.tags = tags;
  }

  /** Meters that are made through the result have these keys and values too. */
  MeterGroup tagged(String... more) {
    return new MeterGroup(exporter, tags.and(more));
  }

  void gauge(String name, String meaning, double value) {
    export(new Meter.Id(name, tags, null, meaning, Meter.Type.GAUGE), value);
  }

  void seconds(String name, String meaning, long nanos) {
    export(new Meter.Id(name, tags, "seconds", meaning, Meter.Type.GAUGE), nanos / 1e9);
  }

  Family gauges(String name, String meaning, String tag) {
    return (tagValue, value) -> tagged(tag, tagValue).gauge(name, meaning, value);
  }

  void counter(String name, String meaning, double value) {
    export(new Meter.Id(name, tags, null, meaning, Meter.Type.COUNTER), value);
  }

  Family counters(String name, String meaning, String tag) {
    return (tagValue, value) -> tagged(tag, tagValue).counter(name, meaning, value);
  }

  /** The histogram has nanoseconds, and counts that include those of the buckets below. */
  void timer(String name, String meaning, HistogramSnapshot histogram) {
    Meter.Id id = new Meter.Id(name, tags, "seconds", meaning, Meter.Type.TIMER);
    exporter.accept(
        new NoopTimer(id) {
          @Override
          public HistogramSnapshot takeSnapshot() {
            return histogram;
          }
        });
  }

  private void export(Meter.Id id, double value) {
    Measurement only = new Measurement(() -> value, Statistic.VALUE);
    exporter.accept(new DefaultMeter(id, id.getType(), Collections.singleton(only)));
  }
}

package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Meters that have some tags in common, and go together. Further tags are keys and values. */
final class MeterGroup {
  private final Registry registry;
  private final Tags tags;
  private final List<Meter> meters = new ArrayList<>();

  /** Micrometer holds what a counter reads only weakly. */
  private final List<Rising> counts = new ArrayList<>();

  /** A difference of two counts can dip while a call ends, which would read as a restart. */
  private static final class Rising {
    private final LongSupplier source;
    private long highest;

    Rising(LongSupplier source) {
      this.source = source;
    }

    double value() {
      highest = Math.max(highest, source.getAsLong());
      return (double) highest;
    }
  }

  MeterGroup(Registry registry, Tags tags) {
    this.registry = registry;
    this.tags = tags;
  }

  void gauge(String name, String meaning, DoubleSupplier value, String... more) {
    meters.add(gaugeOf(name, meaning, value).tags(more).register(registry));
  }

  void seconds(String name, String meaning, LongSupplier nanos) {
    meters.add(
        gaugeOf(name, meaning, () -> nanos.getAsLong() / 1e9)
            .baseUnit("seconds")
            .register(registry));
  }

  private Gauge.Builder<DoubleSupplier> gaugeOf(String name, String meaning, DoubleSupplier value) {
    return Gauge.builder(name, value, DoubleSupplier::getAsDouble)
        .strongReference(true)
        .description(meaning)
        .tags(tags);
  }

  void counter(String name, String meaning, LongSupplier value, String... more) {
    Rising count = new Rising(value);
    counts.add(count);
    meters.add(
        FunctionCounter.builder(name, count, Rising::value)
            .description(meaning)
            .tags(tags)
            .tags(more)
            .register(registry));
  }

  void timer(String name, String meaning, Supplier<HistogramSnapshot> histogram, String... more) {
    ReadTimer timer =
        (ReadTimer)
            Timer.builder(name).description(meaning).tags(tags).tags(more).register(registry);
    timer.readFrom(histogram);
    meters.add(timer);
  }

  List<Meter> all() {
    return meters;
  }

  void remove() {
    meters.forEach(registry::remove);
  }
}

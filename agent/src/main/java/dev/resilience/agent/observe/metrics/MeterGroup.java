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
import org.jspecify.annotations.Nullable;

/** Meters that have some tags in common, and are removed together. */
final class MeterGroup {
  private final Registry registry;
  private final Tags tags;
  private final List<Meter> meters;

  /** Micrometer holds what a gauge or a counter reads only weakly. */
  private final List<Object> sources;

  /** Meters with one name, which differ in the value of one tag. */
  interface Family<T> {
    void register(String tagValue, T source);

    default Family<T> add(String tagValue, T source) {
      register(tagValue, source);
      return this;
    }
  }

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
    this(registry, tags, new ArrayList<>(), new ArrayList<>());
  }

  private MeterGroup(Registry registry, Tags tags, List<Meter> meters, List<Object> sources) {
    this.registry = registry;
    this.tags = tags;
    this.meters = meters;
    this.sources = sources;
  }

  /**
   * Meters that are made through the result have these keys and values too, and join this group.
   */
  MeterGroup tagged(String... more) {
    return new MeterGroup(registry, tags.and(more), meters, sources);
  }

  void gauge(String name, String meaning, DoubleSupplier value) {
    gauge(name, meaning, value, null);
  }

  void seconds(String name, String meaning, LongSupplier nanos) {
    gauge(name, meaning, () -> nanos.getAsLong() / 1e9, "seconds");
  }

  private void gauge(String name, String meaning, DoubleSupplier value, @Nullable String unit) {
    Gauge.Builder<?> gauge = Gauge.builder(name, value, DoubleSupplier::getAsDouble).baseUnit(unit);
    meters.add(gauge.description(meaning).tags(tags).register(registry));
    sources.add(value);
  }

  Family<DoubleSupplier> gauges(String name, String meaning, String tag) {
    return (tagValue, value) -> tagged(tag, tagValue).gauge(name, meaning, value);
  }

  void counter(String name, String meaning, LongSupplier value) {
    Rising count = new Rising(value);
    FunctionCounter.Builder<?> counter = FunctionCounter.builder(name, count, Rising::value);
    meters.add(counter.description(meaning).tags(tags).register(registry));
    sources.add(count);
  }

  Family<LongSupplier> counters(String name, String meaning, String tag) {
    return (tagValue, value) -> tagged(tag, tagValue).counter(name, meaning, value);
  }

  void timer(String name, String meaning, Supplier<HistogramSnapshot> histogram) {
    Timer timer = Timer.builder(name).description(meaning).tags(tags).register(registry);
    ((ReadTimer) timer).readFrom(histogram);
    meters.add(timer);
  }

  List<Meter> all() {
    return meters;
  }

  void remove() {
    meters.forEach(registry::remove);
  }
}

package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;

/** Makes meters that have some tags in common, and hands each to an exporter. */
final class MeterGroup {
  private final Exporter exporter;
  private final long startEpochMillis;
  private final Tags tags;

  /** Meters with one name, which differ in the value of one tag. */
  interface Family {
    void export(String tagValue, long value);

    default Family add(String tagValue, long value) {
      export(tagValue, value);
      return this;
    }
  }

  MeterGroup(Exporter exporter, long startEpochMillis, Tags tags) {
    this.exporter = exporter;
    this.startEpochMillis = startEpochMillis;
    this.tags = tags;
  }

  /** Meters that are made through the result have these keys and values too. */
  MeterGroup tagged(String... more) {
    return new MeterGroup(exporter, startEpochMillis, tags.and(more));
  }

  void gauge(String name, String meaning, double value) {
    export(new Meter.Id(name, tags, null, meaning, Meter.Type.GAUGE), value);
  }

  void seconds(String name, String meaning, long nanos) {
    export(new Meter.Id(name, tags, "seconds", meaning, Meter.Type.GAUGE), nanos / 1e9);
  }

  Family gauges(String name, String meaning, String tag) {
    return (tagValue, value) -> tagged(tag, tagValue).gauge(name, meaning, (double) value);
  }

  void counter(String name, String meaning, long value) {
    export(new Meter.Id(name, tags, null, meaning, Meter.Type.COUNTER), (double) value);
  }

  Family counters(String name, String meaning, String tag) {
    return (tagValue, value) -> tagged(tag, tagValue).counter(name, meaning, value);
  }

  void timer(String name, String meaning, Buckets durations) {
    Meter.Id id = new Meter.Id(name, tags, "seconds", meaning, Meter.Type.TIMER);
    exporter.addTimer(id, startEpochMillis, durations);
  }

  private void export(Meter.Id id, double value) {
    exporter.addValue(id, startEpochMillis, value);
  }
}

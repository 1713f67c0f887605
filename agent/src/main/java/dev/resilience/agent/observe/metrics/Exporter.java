package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.Meter;

/** Takes the meters of one export, each with the time from which it counts. */
public interface Exporter {
  /** Takes a gauge or a counter. */
  void addValue(Meter.Id id, long startEpochMillis, double value);

  void addTimer(Meter.Id id, long startEpochMillis, Buckets durations);
}

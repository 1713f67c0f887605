package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** One answer to Prometheus. The meters have the names and families that Micrometer gives them. */
final class Scrape implements Exporter {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  // These three maps have the family of each meter's name. A timer's maximum is among the gauges.
  private final Map<String, CounterSnapshot.Builder> counters = new HashMap<>();
  private final Map<String, GaugeSnapshot.Builder> gauges = new HashMap<>();
  private final Map<String, HistogramSnapshot.Builder> histograms = new HashMap<>();

  @Override
  public void addValue(Meter.Id id, long startEpochMillis, double value) {
    if (id.getType() == Meter.Type.GAUGE) {
      addGauge(id, "", labelsOf(id), value);
    } else {
      counters
          .computeIfAbsent(
              id.getName(),
              key -> CounterSnapshot.builder().name(nameOf(id)).help(id.getDescription()))
          .dataPoint(CounterDataPointSnapshot.builder().labels(labelsOf(id)).value(value).build());
    }
  }

  @Override
  public void addTimer(Meter.Id id, long startEpochMillis, Buckets durations) {
    double[] bounds = Arrays.copyOf(durations.bounds, durations.counts.length);
    bounds[bounds.length - 1] = Double.POSITIVE_INFINITY;
    Labels labels = labelsOf(id);
    histograms
        .computeIfAbsent(
            id.getName(),
            key -> HistogramSnapshot.builder().name(nameOf(id)).help(id.getDescription()))
        .dataPoint(
            HistogramDataPointSnapshot.builder()
                .labels(labels)
                .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, durations.counts))
                .sum(durations.sum)
                .build());
    addGauge(id, "_max", labels, durations.max);
  }

  private void addGauge(Meter.Id id, String suffix, Labels labels, double value) {
    gauges
        .computeIfAbsent(
            id.getName(),
            key -> GaugeSnapshot.builder().name(nameOf(id) + suffix).help(id.getDescription()))
        .dataPoint(GaugeDataPointSnapshot.builder().labels(labels).value(value).build());
  }

  private String nameOf(Meter.Id id) {
    return id.getConventionName(registry.config().namingConvention());
  }

  private static Labels labelsOf(Meter.Id id) {
    Labels.Builder labels = Labels.builder();
    id.getTagsAsIterable().forEach(tag -> labels.label(tag.getKey(), tag.getValue()));
    return labels.build();
  }

  /** Writes the Prometheus text format, version 0.0.4. */
  void writeTo(OutputStream out) throws IOException {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    counters.values().forEach(family -> all.metricSnapshot(family.build()));
    gauges.values().forEach(family -> all.metricSnapshot(family.build()));
    histograms.values().forEach(family -> all.metricSnapshot(family.build()));
    registry.getPrometheusRegistry().register((MultiCollector) all::build);
    registry.scrape(out);
  }
}

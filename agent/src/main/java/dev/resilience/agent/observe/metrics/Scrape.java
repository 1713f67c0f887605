package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Timer;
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
import java.util.concurrent.TimeUnit;

/** One answer to Prometheus. The meters have the names and families that Micrometer gives them. */
final class Scrape {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  // These three maps have the family of each meter's name. A timer's maximum is among the gauges.
  private final Map<String, CounterSnapshot.Builder> counters = new HashMap<>();
  private final Map<String, GaugeSnapshot.Builder> gauges = new HashMap<>();
  private final Map<String, HistogramSnapshot.Builder> histograms = new HashMap<>();

  void add(Meter meter) {
    Meter.Id id = meter.getId();
    Labels.Builder builder = Labels.builder();
    id.getTagsAsIterable().forEach(tag -> builder.label(tag.getKey(), tag.getValue()));
    Labels labels = builder.build();
    if (meter instanceof Timer) {
      addTimer((Timer) meter, labels);
      return;
    }
    double value = meter.measure().iterator().next().getValue();
    if (id.getType() == Meter.Type.GAUGE) {
      addGauge(id, "", labels, value);
    } else {
      counters
          .computeIfAbsent(
              id.getName(),
              key -> CounterSnapshot.builder().name(nameOf(id)).help(id.getDescription()))
          .dataPoint(CounterDataPointSnapshot.builder().labels(labels).value(value).build());
    }
  }

  private String nameOf(Meter.Id id) {
    return id.getConventionName(registry.config().namingConvention());
  }

  private void addGauge(Meter.Id id, String suffix, Labels labels, double value) {
    gauges
        .computeIfAbsent(
            id.getName(),
            key -> GaugeSnapshot.builder().name(nameOf(id) + suffix).help(id.getDescription()))
        .dataPoint(GaugeDataPointSnapshot.builder().labels(labels).value(value).build());
  }

  private void addTimer(Timer timer, Labels labels) {
    Meter.Id id = timer.getId();
    Buckets buckets = new Buckets(timer.takeSnapshot());
    double[] bounds = Arrays.copyOf(buckets.bounds, buckets.counts.length);
    bounds[bounds.length - 1] = Double.POSITIVE_INFINITY;
    histograms
        .computeIfAbsent(
            id.getName(),
            key -> HistogramSnapshot.builder().name(nameOf(id)).help(id.getDescription()))
        .dataPoint(
            HistogramDataPointSnapshot.builder()
                .labels(labels)
                .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, buckets.counts))
                .sum(timer.takeSnapshot().total(TimeUnit.SECONDS))
                .build());
    addGauge(id, "_max", labels, timer.takeSnapshot().max(TimeUnit.SECONDS));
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

package dev.resilience.agent.observe.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.pause.PauseDetector;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Micrometer's Prometheus registry, whose timers are {@link ReadTimer}s. */
final class Registry extends PrometheusMeterRegistry {
  Registry() {
    super(PrometheusConfig.DEFAULT);
    throwExceptionOnRegistrationFailure();
    getPrometheusRegistry().register((MultiCollector) this::timers);
  }

  @Override
  protected Timer newTimer(Meter.Id id, DistributionStatisticConfig config, PauseDetector pauses) {
    return new ReadTimer(id);
  }

  /** The same two families for each name that Micrometer gives its own timers. */
  private MetricSnapshots timers() {
    Map<String, HistogramSnapshot.Builder> histograms = new HashMap<>();
    Map<String, GaugeSnapshot.Builder> maxima = new HashMap<>();
    for (Meter meter : getMeters()) {
      if (meter instanceof ReadTimer) {
        String name = getConventionName(meter.getId());
        String help = meter.getId().getDescription();
        Labels.Builder builder = Labels.builder();
        getConventionTags(meter.getId())
            .forEach(tag -> builder.label(tag.getKey(), tag.getValue()));
        Labels labels = builder.build();
        io.micrometer.core.instrument.distribution.HistogramSnapshot snapshot =
            ((ReadTimer) meter).takeSnapshot();
        Buckets buckets = new Buckets(snapshot);
        double[] bounds = Arrays.copyOf(buckets.bounds, buckets.counts.length);
        bounds[bounds.length - 1] = Double.POSITIVE_INFINITY;
        histograms
            .computeIfAbsent(name, key -> HistogramSnapshot.builder().name(key).help(help))
            .dataPoint(
                HistogramSnapshot.HistogramDataPointSnapshot.builder()
                    .labels(labels)
                    .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, buckets.counts))
                    .sum(snapshot.total(TimeUnit.SECONDS))
                    .build());
        maxima
            .computeIfAbsent(name + "_max", key -> GaugeSnapshot.builder().name(key).help(help))
            .dataPoint(
                GaugeSnapshot.GaugeDataPointSnapshot.builder()
                    .labels(labels)
                    .value(snapshot.max(TimeUnit.SECONDS))
                    .build());
      }
    }
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    histograms.values().forEach(family -> all.metricSnapshot(family.build()));
    maxima.values().forEach(family -> all.metricSnapshot(family.build()));
    return all.build();
  }
}

package dev.resilience.agent.observe.otlp;

import dev.resilience.agent.observe.metrics.Buckets;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** One ExportMetricsServiceRequest. The numbers are the fields of OpenTelemetry's metrics.proto. */
final class Export {
  private static final int GAUGE = 5;
  private static final int SUM = 7;
  private static final int HISTOGRAM = 9;
  private static final int CUMULATIVE = 2;

  private final long epochMillis;
  private final Map<String, Metric> metrics = new TreeMap<>();

  /** The points of all meters with one name. */
  private static final class Metric {
    final Protobuf header = new Protobuf();
    final Protobuf data = new Protobuf();
    final int type;

    Metric(Meter first) {
      Meter.Id id = first.getId();
      type = first instanceof Timer ? HISTOGRAM : id.getType() == Meter.Type.GAUGE ? GAUGE : SUM;
      header.text(1, id.getName()).text(2, String.valueOf(id.getDescription()));
      if ("seconds".equals(id.getBaseUnit())) {
        header.text(3, "s");
      }
      if (type != GAUGE) {
        data.varint(2, CUMULATIVE);
      }
      if (type == SUM) {
        data.varint(3, 1); // It is monotonic.
      }
    }
  }

  Export(long epochMillis) {
    this.epochMillis = epochMillis;
  }

  void add(Meter meter, long startEpochMillis) {
    Metric metric = metrics.computeIfAbsent(meter.getId().getName(), name -> new Metric(meter));
    Protobuf point =
        new Protobuf()
            .fixed(2, Math.min(startEpochMillis, epochMillis) * 1_000_000)
            .fixed(3, epochMillis * 1_000_000);
    for (Tag tag : meter.getId().getTagsAsIterable()) {
      point.message(metric.type == HISTOGRAM ? 9 : 7, attribute(tag.getKey(), tag.getValue()));
    }
    if (meter instanceof Timer) {
      HistogramSnapshot snapshot = ((Timer) meter).takeSnapshot();
      Buckets buckets = new Buckets(snapshot);
      point
          .fixed(4, snapshot.count())
          .number(5, snapshot.total(TimeUnit.SECONDS))
          .packed(6, buckets.counts)
          .packed(7, Arrays.stream(buckets.bounds).mapToLong(Double::doubleToLongBits).toArray());
    } else {
      point.number(4, meter.measure().iterator().next().getValue());
    }
    metric.data.message(1, point);
  }

  byte[] encode(Map<String, String> resourceAttributes) {
    Protobuf resource = new Protobuf();
    resourceAttributes.forEach((key, value) -> resource.message(1, attribute(key, value)));
    Protobuf scope = new Protobuf().message(1, new Protobuf().text(1, "resilience-agent"));
    for (Metric metric : metrics.values()) {
      scope.message(2, metric.header.message(metric.type, metric.data));
    }
    return new Protobuf().message(1, new Protobuf().message(1, resource).message(2, scope)).bytes();
  }

  private static Protobuf attribute(String key, String value) {
    return new Protobuf().text(1, key).message(2, new Protobuf().text(1, value));
  }
}

package dev.resilience.agent.observe.otlp;

import dev.resilience.agent.observe.metrics.Buckets;
import dev.resilience.agent.observe.metrics.Exporter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tag;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** One ExportMetricsServiceRequest. The numbers are the fields of OpenTelemetry's metrics.proto. */
final class Export implements Exporter {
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

    Metric(Meter.Id id, int type) {
      this.type = type;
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

  @Override
  public void addValue(Meter.Id id, long startEpochMillis, double value) {
    int type = id.getType() == Meter.Type.GAUGE ? GAUGE : SUM;
    add(id, type, point(id, startEpochMillis, 7).number(4, value));
  }

  @Override
  public void addTimer(Meter.Id id, long startEpochMillis, Buckets durations) {
    long[] bounds = Arrays.stream(durations.bounds).mapToLong(Double::doubleToLongBits).toArray();
    Protobuf point = point(id, startEpochMillis, 9);
    point.fixed(4, durations.count).number(5, durations.sum);
    add(id, HISTOGRAM, point.packed(6, durations.counts).packed(7, bounds));
  }

  private Protobuf point(Meter.Id id, long startEpochMillis, int fieldOfTags) {
    Protobuf point =
        new Protobuf()
            .fixed(2, Math.min(startEpochMillis, epochMillis) * 1_000_000)
            .fixed(3, epochMillis * 1_000_000);
    for (Tag tag : id.getTagsAsIterable()) {
      point.message(fieldOfTags, attribute(tag.getKey(), tag.getValue()));
    }
    return point;
  }

  private void add(Meter.Id id, int type, Protobuf point) {
    metrics.computeIfAbsent(id.getName(), name -> new Metric(id, type)).data.message(1, point);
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

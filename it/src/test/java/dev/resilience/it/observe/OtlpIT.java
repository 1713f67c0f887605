package dev.resilience.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.metrics.v1.AggregationTemporality;
import io.opentelemetry.proto.metrics.v1.HistogramDataPoint;
import io.opentelemetry.proto.metrics.v1.Metric;
import io.opentelemetry.proto.metrics.v1.ResourceMetrics;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import legacy.http.JdkHttp;
import org.junit.jupiter.api.Test;

class OtlpIT {
  private record Push(Headers headers, ResourceMetrics metrics) {
    Metric metric(String name) {
      return metrics.getScopeMetrics(0).getMetricsList().stream()
          .filter(metric -> metric.getName().equals(name))
          .findFirst()
          .orElseThrow();
    }
  }

  private static Map<String, String> map(List<KeyValue> attributes) {
    return attributes.stream()
        .collect(Collectors.toMap(KeyValue::getKey, pair -> pair.getValue().getStringValue()));
  }

  @Test
  void aReceiverDecodesThePushThatEndsAShortJob() throws Exception {
    List<Push> pushes = new CopyOnWriteArrayList<>();
    HttpServer receiver =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/v1/metrics",
        exchange -> {
          pushes.add(
              new Push(
                  exchange.getRequestHeaders(),
                  ExportMetricsServiceRequest.parseFrom(
                          new GZIPInputStream(exchange.getRequestBody()))
                      .getResourceMetrics(0)));
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    receiver.start();
    String rules =
        """
        otlp:
          url: http://127.0.0.1:%d
          step: %%s
          headers: {Api-Key: sesame}
          resourceAttributes: {service.name: shop}
        rules:
          - {name: %s, http: "*", circuitBreaker: true, retry: {waitDuration: 1ms}}
        """
            .formatted(receiver.getAddress().getPort(), Hostile.RULE_IN_YAML);
    try (Server server = Server.start();
        App app = App.withRules(rules.formatted("1s")).start()) {
      Eventually.until("a push at the step", () -> !pushes.isEmpty());
      app.rewriteRules(rules.formatted("1h"));
      app.awaitLog("reloaded");
      server.on("/", Reply.status(503), Reply.status(503), Reply.ok("fine"));
      app.call(JdkHttp.class, "get", server.url("/"));
      assertThat(server.requests()).hasSize(3);
      app.endMain();

      Eventually.passes(
          () ->
              assertThat(pushes.get(pushes.size() - 1).metrics.toString())
                  .contains("resilience.retries"));
      Push last = pushes.get(pushes.size() - 1);
      assertThat(last.headers.getFirst("Api-Key")).isEqualTo("sesame");
      assertThat(last.headers.getFirst("Content-Type")).isEqualTo("application/x-protobuf");
      assertThat(map(last.metrics.getResource().getAttributesList()))
          .containsEntry("service.name", "shop")
          .containsKey("service.instance.id");

      var retries = last.metric("resilience.retries").getSum();
      assertThat(retries.getIsMonotonic()).isTrue();
      assertThat(retries.getAggregationTemporality())
          .isEqualTo(AggregationTemporality.AGGREGATION_TEMPORALITY_CUMULATIVE);
      assertThat(retries.getDataPoints(0).getAsDouble()).isEqualTo(2);
      assertThat(map(retries.getDataPoints(0).getAttributesList()))
          .isEqualTo(Map.of("name", Hostile.RULE, "target", server.address()));
      assertThat(
              last.metric("resilience.circuitbreaker.failure.rate.threshold")
                  .getGauge()
                  .getDataPoints(0)
                  .getAsDouble())
          .isEqualTo(50);

      Metric calls = last.metric("resilience4j.circuitbreaker.calls");
      HistogramDataPoint failed =
          calls.getHistogram().getDataPointsList().stream()
              .filter(point -> map(point.getAttributesList()).get("kind").equals("failed"))
              .findFirst()
              .orElseThrow();
      assertThat(calls.getUnit()).isEqualTo("s");
      assertThat(failed.getCount()).isEqualTo(2);
      assertThat(failed.getSum()).isBetween(1e-5, 90.0);
      assertThat(failed.getBucketCountsList().stream().mapToLong(Long::longValue).sum())
          .isEqualTo(2);
      assertThat(failed.getExplicitBoundsList())
          .isSorted()
          .startsWith(0.001048576)
          .hasSize(failed.getBucketCountsCount() - 1);
      assertThat(failed.getStartTimeUnixNano())
          .isBetween(
              failed.getTimeUnixNano() - Duration.ofMinutes(10).toNanos(),
              failed.getTimeUnixNano());
    } finally {
      receiver.stop(0);
    }
  }

  @Test
  void aReceiverThatFailsIsLoggedOnceWithNoSecretAndOneThatHangsDoesNotStopTheExit() {
    try (Server receiver = Server.startHttps()) {
      receiver.on("/sesame", Reply.status(503), Reply.status(503), Reply.ok(""), Reply.hang());
      String rules =
          """
          otlp: {url: "%s", step: 1s}
          rules: [{name: all, http: "*", mode: forcedOpen}]
          """
              .formatted(receiver.url("/sesame").replace("//", "//me:sesame@"));
      try (App app = App.withRules(rules).trustingTestKey().start()) {
        assertThat(receiver.awaitRequests("/sesame", 4).get(0).header("Authorization"))
            .isEqualTo("Basic bWU6c2VzYW1l");
        assertThat(app.endMain()).isZero();
        assertThat(app.logLines("cannot push metrics", "HTTP 503")).hasSize(1);
        assertThat(app.log()).contains("metrics reach").doesNotContain("sesame");
      }
    }
  }

  @Test
  void aReceiverThatIsNotTrustedGetsNothing() {
    try (Server receiver = Server.startHttps();
        App app =
            App.withRules("{otlp: {url: '%s', step: 1s}, rules: []}".formatted(receiver.url("/")))
                .start()) {
      app.awaitLog("cannot push metrics", "SSLHandshakeException");
      assertThat(receiver.requests()).isEmpty();
    }
  }
}

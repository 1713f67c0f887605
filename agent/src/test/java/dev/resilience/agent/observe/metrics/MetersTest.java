package dev.resilience.agent.observe.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.observe.Watched;
import dev.resilience.agent.runtime.Backlogs;
import dev.resilience.rules.read.InvalidRulesException;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import io.github.resilience4j.bulkhead.ThreadPoolBulkheadRegistry;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.micrometer.tagged.TaggedBulkheadMetrics;
import io.github.resilience4j.micrometer.tagged.TaggedCircuitBreakerMetrics;
import io.github.resilience4j.micrometer.tagged.TaggedRateLimiterMetrics;
import io.github.resilience4j.micrometer.tagged.TaggedRetryMetrics;
import io.github.resilience4j.micrometer.tagged.TaggedThreadPoolBulkheadMetrics;
import io.github.resilience4j.micrometer.tagged.TaggedTimeLimiterMetrics;
import io.github.resilience4j.ratelimiter.RateLimiterRegistry;
import io.github.resilience4j.retry.RetryRegistry;
import io.github.resilience4j.timelimiter.TimeLimiterRegistry;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MetersTest {
  private final Watched watched =
      new Watched(
          """
      rules:
        - name: web
          http: '*'
          circuitBreaker: true
          bulkhead: {maxThreadPoolSize: 2}
          retry: true
          rateLimiter: {limitForPeriod: 2, timeoutDuration: 5s}
          timeout: 1s
      """);
  private final Guard guard = watched.guard("a:80");
  private final Meters meters = new Meters(watched.overview);

  MetersTest() throws InvalidRulesException {}

  private String scrape() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    meters.scrape(out);
    return out.toString(UTF_8)
        .replace("name=\"web\",", "")
        .replaceAll("target=\"a:80\",|,?target=\"a:80\"", "");
  }

  private static String describe(Meter.Id id) {
    return id.getName()
        + " "
        + id.getType()
        + " "
        + id.getBaseUnit()
        + " "
        + id.getTags().stream().filter(tag -> !tag.getKey().equals("target")).toList();
  }

  @Test
  void namesTypesAndTagsAreThoseThatResilience4jRegisters() {
    SimpleMeterRegistry theirs = new SimpleMeterRegistry();
    var breakers = CircuitBreakerRegistry.ofDefaults();
    var bulkheads = BulkheadRegistry.ofDefaults();
    var pools = ThreadPoolBulkheadRegistry.ofDefaults();
    var retries = RetryRegistry.ofDefaults();
    var limiters = RateLimiterRegistry.ofDefaults();
    var timeouts = TimeLimiterRegistry.ofDefaults();
    breakers.circuitBreaker("web");
    bulkheads.bulkhead("web");
    pools.bulkhead("web");
    retries.retry("web");
    limiters.rateLimiter("web");
    timeouts.timeLimiter("web");
    TaggedCircuitBreakerMetrics.ofCircuitBreakerRegistry(breakers).bindTo(theirs);
    TaggedBulkheadMetrics.ofBulkheadRegistry(bulkheads).bindTo(theirs);
    TaggedThreadPoolBulkheadMetrics.ofThreadPoolBulkheadRegistry(pools).bindTo(theirs);
    TaggedRetryMetrics.ofRetryRegistry(retries).bindTo(theirs);
    TaggedRateLimiterMetrics.ofRateLimiterRegistry(limiters).bindTo(theirs);
    TaggedTimeLimiterMetrics.ofTimeLimiterRegistry(timeouts).bindTo(theirs);
    // promtool refuses a gauge whose name ends in _count.
    List<String> leftOut =
        List.of(
            "resilience4j.bulkhead.active.thread.count",
            "resilience4j.bulkhead.available.thread.count");

    List<String> ours = new ArrayList<>();
    meters.read(
        new Exporter() {
          @Override
          public void addValue(Meter.Id id, long start, double value) {
            ours.add(describe(id));
          }

          @Override
          public void addTimer(Meter.Id id, long start, Buckets durations) {
            ours.add(describe(id));
          }
        });

    assertThat(ours)
        .filteredOn(meter -> meter.startsWith("resilience4j."))
        .containsExactlyInAnyOrderElementsOf(
            theirs.getMeters().stream()
                .filter(meter -> !leftOut.contains(meter.getId().getName()))
                .map(meter -> describe(meter.getId()))
                .toList());
  }

  @Test
  void anOutageRunsOnThroughFailedProbesAndEndsAsOneRecovery() throws IOException {
    guard.plan().breaker.trip("a test");
    watched.probe(guard, true);
    watched.clock.advanceMillis(5000);
    assertThat(scrape())
        .contains(
            "circuitbreaker_state{state=\"open\"} 1.0",
            "outage_seconds{} 35.0",
            "time_in_state_seconds{} 5.0");

    watched.probe(guard, false);
    assertThat(scrape())
        .contains(
            "circuitbreaker_state{state=\"closed\"} 1.0",
            "outage_seconds{} 0.0",
            "transitions_total{from=\"open\",to=\"half_open\"} 2.0",
            "recovery_seconds_bucket{le=\"60.0\"} 0",
            "recovery_seconds_bucket{le=\"120.0\"} 1",
            "recovery_seconds_sum{} 65.0");
  }

  @Test
  void callsThatWaitForTheRateLimitAreCounted() throws IOException {
    for (int call = 0; call < 5; call++) {
      guard.plan().limiter.reserve(Long.MAX_VALUE);
    }
    assertThat(scrape()).contains("waiting_threads{} 3.0");
    watched.clock.advanceMillis(1000);
    assertThat(scrape()).contains("waiting_threads{} 1.0");
  }

  @Test
  void aQueueShowsItsDepthBeforeAnyCall() throws Exception {
    watched.apply(
        "rules: [{name: mail, http: POST mail.internal, fallback: [{queue: {directory: out}}]}]");
    watched.rulebook.environment.backlogs.publish(Map.of("mail", new Backlogs.Depth(3, 1)));
    assertThat(scrape())
        .contains("queue_depth{name=\"mail\"} 3.0", "queue_set_aside{name=\"mail\"} 1.0");
  }

  @Test
  void metersGoWithTheirPolicyAndTheirRule() throws Exception {
    guard.counters.add(Count.SUCCESSFUL);
    assertThat(scrape()).contains("resilience4j_retry");

    watched.apply("rules: [{name: web, http: '*'}]");
    assertThat(scrape())
        .doesNotContain("resilience4j_retry")
        .contains("calls_seconds_count{kind=\"successful\"} 1");

    watched.apply("rules: []");
    assertThat(scrape()).doesNotContain("web", "resilience4j");
  }

  @Test
  void metersGoWithAnEvictedGuard() throws Exception {
    watched.apply("rules: [{name: web, http: '*'}]");
    assertThat(scrape()).contains("resilience_timeouts_total{}");
    watched.clock.advanceMillis(1000);
    for (int host = 0; host < 1000; host++) {
      watched.guard("host" + host);
    }
    assertThat(scrape().lines().filter(line -> line.startsWith("resilience_timeouts_total")))
        .hasSize(1000)
        .allMatch(line -> line.contains("host"));
  }

  @Test
  void aShadowBreakerThatOpensGivesNoAlertAnythingToFireOn() throws Exception {
    watched.apply("rules: [{name: web, http: '*', circuitBreaker: true, mode: shadow}]");
    guard.plan().breaker.trip("a test");
    guard.wouldHave.add(Count.REJECTED_OPEN);

    assertThat(scrape())
        .contains(
            "state{state=\"metrics_only\"} 1.0",
            "state{state=\"open\"} 0.0",
            "verdicts_total{verdict=\"rejected_open\"} 1.0",
            "rejections_total{cause=\"open\"} 0.0")
        .doesNotContain("outage", "transitions");
  }
}

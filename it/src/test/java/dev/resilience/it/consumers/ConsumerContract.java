package dev.resilience.it.consumers;

import static dev.resilience.it.consumers.TestQueue.MESSAGES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import java.time.Duration;
import java.util.List;
import legacy.consumers.Consumers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What holds for the consumers of every broker. A subclass has a static method "styles" that lists
 * the ways to write one.
 */
abstract class ConsumerContract {
  /** Each breaker opens after two failures. That of "held" stays open until a reload. */
  static final String RULES =
      """
      policies:
        small:
          circuitBreaker:
            slidingWindowSize: 2
            minimumNumberOfCalls: 2
            failureRateThreshold: 100
            permittedNumberOfCallsInHalfOpenState: 1
            waitDurationInOpenState: 1h
      rules:
        - {name: held, http: 127.0.0.1/held, policy: small}
        - {name: brief, http: 127.0.0.1/brief, policy: small, circuitBreaker: {waitDurationInOpenState: 700ms}}
        - {name: hasty, http: 127.0.0.1/hasty, policy: small, circuitBreaker: {waitDurationInOpenState: 10ms}}
        - {name: medium, http: 127.0.0.1/medium, policy: small, circuitBreaker: {waitDurationInOpenState: 3s}}
        - {name: long, http: 127.0.0.1/long, policy: small, circuitBreaker: {waitDurationInOpenState: 6s}}
        - {name: longer, http: 127.0.0.1/longer, policy: small, circuitBreaker: {waitDurationInOpenState: 11s}}
        - name: bounded
          http: 127.0.0.1/bounded
          policy: small
          circuitBreaker: {waitDurationInOpenState: 11s, waitWhileOpen: 2s}
        - name: timed
          http: 127.0.0.1/timed
          policy: small
          timeout: 1s
          circuitBreaker: {waitDurationInOpenState: auto}
        - {name: optional, http: 127.0.0.1/optional, policy: small, circuitBreaker: {waitWhileOpen: false}}
        - {name: answered, http: 127.0.0.1/answered, policy: small, fallback: [{response: {status: 200}}]}
        - {name: shadowed, http: 127.0.0.1/shadowed, policy: small, mode: shadow}
        - {name: scarce, http: 127.0.0.1/scarce, rateLimiter: {limitForPeriod: 3, limitRefreshPeriod: 1h}}
        - name: limited
          http: 127.0.0.1/limited
          bulkhead: {maxConcurrentCalls: 1}
          rateLimiter: {limitForPeriod: 3, limitRefreshPeriod: 200ms}
      """;

  @AutoClose TestQueue queue;
  Dependency dependency;

  abstract App app();

  /** How to start another application on the same broker. */
  abstract Launch launch();

  /** The most usual of the styles. */
  abstract String usualStyle();

  /** Whether a consumer of this style is given a message again after its own call has failed. */
  abstract boolean getsFailedMessagesAgain(String style);

  static Launch launchFor(String client, String broker, String... libraries) {
    return App.withRules(RULES)
        .flags("-Dclient=" + client, "-Dbroker=" + broker)
        .libraries(libraries)
        .jars("h2", "okhttp314");
  }

  @BeforeEach
  void makeQueue() {
    queue = new TestQueue(app());
    dependency = queue.dependency;
  }

  @ParameterizedTest
  @MethodSource("styles")
  void anOutageCostsNoMessageAndKeepsTheOrder(String style) {
    queue.beginOutage(style, "brief", "blocking");
    dependency.down = false;

    assertAllArrive(style);
    assertThat(queue.awaitLog("waits for the circuit"))
        .contains("consumer on thread", "waitWhileOpen: false");
  }

  @ParameterizedTest
  @MethodSource("styles")
  void aWaitingConsumerStopsAndLeavesItsMessagesForTheNext(String style) {
    queue.beginOutage(style, "held", "blocking");

    queue.stop();

    assertThat(dependency.failed).hasSizeLessThanOrEqualTo(3);
    assertRestArrivesAtNextConsumer(style);
  }

  @Test
  void sigtermEndsAWaitingConsumerInGoodOrder() {
    dependency.down = true;
    queue.send(MESSAGES);
    App other = launch().start();
    try (other) {
      String url = dependency.urlUnder("held");
      other.call(Consumers.class, "start", queue.name, usualStyle(), url, "blocking").value();
      other.call(Consumers.class, "stopAtExit", queue.name).value();
      other.awaitLog("waits for the circuit");
    }

    assertThat(other.stdout()).contains("stopped in good order");
    assertRestArrivesAtNextConsumer(usualStyle());
  }

  @Test
  void aConsumerInADatabaseTransactionWaitsBetweenMessages() {
    queue.beginOutage(usualStyle(), "brief", "inTransaction");
    Eventually.until("a probe has failed", () -> dependency.failed.size() >= 3);
    dependency.down = false;

    assertAllArrive(usualStyle());
    assertThat(queue.logLines("waits for"))
        .isNotEmpty()
        .allMatch(line -> line.contains("between messages"));
  }

  @Test
  void asyncCallsHoldTheirConsumerBackAtABulkheadAndARateLimit() {
    dependency.latency = Duration.ofMillis(20);
    queue.send(MESSAGES);

    queue.start(usualStyle(), "limited", "async");

    queue.awaitServed(MESSAGES);
    assertThat(dependency.server.peakConcurrency()).isEqualTo(1);
    assertThat(queue.failures()).isEmpty();
  }

  /** The dependency is well again, so without the agent the next message would be served. */
  void assertInterruptBetweenMessagesCostsNone(String style) {
    queue.beginOutage(style, "held", "blocking");
    queue.awaitLog("between messages");
    dependency.down = false;

    queue.interrupt();

    Eventually.until(
        "the next message is handled",
        () -> !dependency.served.isEmpty() || queue.failures().size() > 2);
    assertThat(queue.failures()).hasSize(2);
  }

  /** The dependency is well, so without the agent the message in hand would have been served. */
  void assertInterruptedCallIsMade(String style) {
    queue.send(List.of("m0"));
    queue.openCircuit("held");
    queue.start(style, "held", "blocking");
    queue.awaitLog("\" waits for the circuit");

    queue.interrupt();

    Eventually.until(
        "the message is handled",
        () -> !dependency.served.isEmpty() || !queue.failures().isEmpty());
    assertThat(queue.failures()).isEmpty();
  }

  /** A message may be missing only if its consumer drops it after a failure of its own call. */
  void assertAllArrive(String style) {
    Eventually.until("the last message is served", () -> dependency.served.contains("m11"));
    assertThat(queue.unserved())
        .isSubsetOf(getsFailedMessagesAgain(style) ? List.of() : dependency.failed);
    assertThat(MESSAGES).containsSubsequence(dependency.served);
    assertThat(queue.failures()).allMatch(failure -> failure.contains("HTTP 503"));
  }

  private void assertRestArrivesAtNextConsumer(String style) {
    dependency.down = false;
    queue.start(style, "shadowed", "blocking");
    Eventually.passes(
        () ->
            assertThat(queue.unserved())
                .isSubsetOf(getsFailedMessagesAgain(style) ? List.of() : dependency.failed));
    assertThat(dependency.served).doesNotHaveDuplicates().hasSizeGreaterThanOrEqualTo(9);
  }
}

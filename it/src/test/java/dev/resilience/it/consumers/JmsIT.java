package dev.resilience.it.consumers;

import static dev.resilience.it.consumers.TestQueue.MESSAGES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.brokers.Jakarta;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import legacy.consumers.ActiveMq;
import legacy.consumers.Consumers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JMS consumers on ActiveMQ, and what holds for all brokers but needs to be shown on only one. */
class JmsIT extends ConsumerContract {
  private static final String QUIET = "org.slf4j:slf4j-nop:1.7.36";

  @AutoClose
  static final App broker =
      App.plain().libraries("org.apache.activemq:activemq-broker:5.16.7", QUIET).start();

  private static final String ADDRESS = "127.0.0.1:" + broker.call(ActiveMq.class, "start").text();

  @AutoClose static final App app = withJavax().start();

  private static Launch withJavax() {
    return launchFor(
        "legacy.consumers.JmsClient",
        ADDRESS,
        "org.apache.activemq:activemq-client:5.16.7",
        "org.springframework:spring-jms:5.3.31",
        "org.springframework:spring-context:5.3.31",
        QUIET);
  }

  static List<String> styles() {
    return List.of(
        "listener", "receive", "timedReceive", "spring", "springSimple", "springAutoAcknowledge");
  }

  @Override
  App app() {
    return app;
  }

  @Override
  Launch launch() {
    return withJavax();
  }

  @Override
  String usualStyle() {
    return "spring";
  }

  @Override
  boolean getsFailedMessagesAgain(String style) {
    return !style.equals("springAutoAcknowledge");
  }

  @Test
  void aPoisonMessageReachesTheDeadLetterQueueAfterThreeProbesForEachDelivery() {
    queue.send(List.of("poison", "next"));

    queue.start("listener", "hasty", "blocking");

    queue.awaitServed(List.of("next"));
    // Two deliveries open the circuit, and each of the other five fails three probes.
    assertThat(dependency.failed).hasSize(2 + 5 * 3);
    assertThat(queue.failures()).hasSize(7).allMatch(failure -> failure.contains("HTTP 503"));
    emptyDeadLetterQueue("poison");
  }

  private static void emptyDeadLetterQueue(String expected) {
    try (Dependency deadLetters = new Dependency()) {
      String url = deadLetters.urlUnder("shadowed");
      app.call(Consumers.class, "start", "ActiveMQ.DLQ", "springAutoAcknowledge", url, "blocking");
      Eventually.passes(() -> assertThat(deadLetters.failed).containsExactly(expected));
      app.call(Consumers.class, "stop", "ActiveMQ.DLQ").value();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"listener", "timedReceive", "spring", "springSimple"})
  void aMessageThatIsAnswered500HasOneProbeForEachDeliveryAfterItsFirstThree(String style) {
    queue.send(List.of("malformed", "next"));

    queue.start(style, "hasty", "blocking");

    queue.awaitServed(List.of("next"));
    assertThat(dependency.failed).hasSize(2 + 3 + 4);
    emptyDeadLetterQueue("malformed");
  }

  @Test
  void aJobThatEndsAtTheFirstEmptyReceiveGetsAllItsMessages() {
    dependency.down = true;
    queue.send(MESSAGES);
    queue.start("drain", "brief", "inTransaction");
    Eventually.until("a probe has failed", () -> dependency.failed.size() >= 3);

    dependency.down = false;

    Eventually.passes(() -> assertThat(dependency.served).contains("m11"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"listener", "springSimple"})
  void anInterruptBetweenMessagesCostsNoMessage(String style) {
    assertInterruptBetweenMessagesCostsNone(style);
  }

  @ParameterizedTest
  @ValueSource(strings = {"listener", "receive", "springAutoAcknowledge"})
  void anInterruptDuringACallsWaitCostsNoMessage(String style) {
    assertInterruptedCallIsMade(style);
  }

  @Test
  void statusSaysWhoWaitsForWhat() {
    queue.beginOutage("listener", "held", "blocking");

    assertThat(status())
        .containsPattern(
            "waiting: held \\("
                + dependency.server.address()
                + "\\): JMS consumer on thread \"ActiveMQ Session Task-\\d+\", between messages,"
                + " waits for the circuit to close \\(.* so far\\)");
    assertThat(queue.notes()).containsExactly("has its own listener: true");
  }

  private static String status() {
    String jar = Build.agentJar().toString();
    try (Jvm command = App.plain().in(app.folder()).run("-jar", jar, "status", "" + app.pid())) {
      assertThat(command.awaitExit()).isZero();
      return command.stdout();
    }
  }

  @Test
  void closingOneConnectionLeavesTheConsumersOfAnotherWaiting() {
    queue.beginOutage("listener", "held", "blocking");
    String other = queue.name + "other";
    app.call(Consumers.class, "send", other, new ArrayList<>(List.of("poison"))).value();
    app.call(Consumers.class, "start", other, "listener", dependency.urlUnder("held"), "blocking");
    Eventually.until(
        "both wait",
        () -> status().lines().filter(line -> line.startsWith("waiting:")).count() == 2);

    app.call(Consumers.class, "stop", other).value();

    assertThat(queue.failures()).hasSize(2);
  }

  @Test
  void severalConsumersShareABulkheadAndARateLimitWithoutLosingMessages() {
    dependency.latency = Duration.ofMillis(20);
    for (int i = 0; i < 3; i++) {
      queue.start("springAutoAcknowledge", "limited", "blocking");
    }

    queue.send(MESSAGES);

    Eventually.passes(
        () -> assertThat(dependency.served).containsExactlyInAnyOrderElementsOf(MESSAGES));
    assertThat(dependency.server.peakConcurrency()).isEqualTo(1);
    assertThat(queue.failures()).isEmpty();
  }

  @Test
  void aLoopAroundSpringsTemplateWaitsToo() {
    queue.send(MESSAGES);
    queue.openCircuit("brief");

    queue.start("springTemplate", "brief", "blocking");

    queue.awaitServed(MESSAGES);
  }

  @Test
  void afterHalfOfItsTransactionsTimeoutACallIsLetThrough() {
    queue.send(MESSAGES);
    queue.openCircuit("held");

    queue.start("springTransaction", "held", "blocking");

    queue.awaitServed(List.of("m0"));
    queue.awaitLog("\" waits for the circuit");
    assertThat(queue.failures()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"optional", "answered", "shadowed"})
  void aConsumerDoesNotWaitUnderAFallbackOrInShadowModeOrIfTheRuleSaysSo(String rule) {
    dependency.down = true;
    queue.send(MESSAGES);

    queue.start("springAutoAcknowledge", rule, "blocking");

    if (rule.equals("answered")) {
      queue.awaitLog("answered by the response");
    } else {
      Eventually.passes(() -> assertThat(queue.failures()).hasSize(12));
    }
    assertThat(queue.logLines("waits for")).isEmpty();
  }

  @Test
  void aThreadThatHasOnlyReadAReplyIsNoConsumer() {
    dependency.down = true;

    queue.start("askForReply", "held", "blocking");

    Eventually.passes(() -> assertThat(queue.failures()).hasSize(3));
    assertThat(queue.failures().get(2)).contains("rejected the call");
  }

  @Test
  void aThreadThatReceivesWhileItServesARequestIsNoConsumer() {
    queue.send(List.of("m0"));
    queue.openCircuit("held");

    queue.start("insideRequest", "held", "blocking");

    assertThat(queue.failures()).singleElement().asString().contains("rejected the call");
  }

  @Test
  void callsThatAListenerEnqueuesWithOkHttpWaitToo() {
    queue.send(MESSAGES);
    queue.openCircuit("brief");

    queue.start("listener", "brief", "enqueued");

    Eventually.passes(
        () -> assertThat(dependency.served).containsExactlyInAnyOrderElementsOf(MESSAGES));
  }

  @Test
  void aListenerWaitsThroughAHangThatItsTimeoutReveals() {
    queue.send(MESSAGES);
    String url = dependency.urlUnder("timed");
    dependency.server.on("/timed", Reply.hang());
    app.call(Consumers.class, "start", queue.name, "listener", url, "blocking").value();
    queue.awaitLog("waits for the circuit");

    dependency.urlUnder("timed");

    Eventually.passes(() -> assertThat(queue.unserved()).isEmpty());
    assertThat(queue.failures()).isNotEmpty().allMatch(failure -> failure.contains("timeout of"));
  }

  @Test
  void transactionsAreFollowedOnceABrokersClientHasLoaded() {
    String rules = "rules: [{name: web, http: '*', circuitBreaker: true}]";
    try (App other = withJavax().file("rules.yml", rules).start();
        TestQueue own = new TestQueue(other)) {
      own.send(List.of("m0"));

      own.start("listener", "web", "inTransaction");

      assertThat(other.awaitLog("woven org.h2.jdbc.JdbcConnection")).contains("setAutoCommit");
    }
  }

  @Test
  void aListenerThatAServerCallsWaitsToo() {
    queue.openCircuit("brief");

    queue.start("bean", "brief", "blocking");

    queue.awaitServed(List.of("m0"));
  }

  @Test
  void consumersOfJakartaMessagingWaitAsWell() throws IOException {
    try (App jakarta =
        launchFor(
                "legacy.consumers.JakartaClient",
                ADDRESS,
                "org.apache.activemq:activemq-client:6.1.7",
                "org.springframework:spring-jms:6.2.7",
                "org.springframework:spring-context:6.2.7",
                "org.slf4j:slf4j-nop:2.0.17")
            .classPath(Jakarta.copyOf("legacy.consumers.JmsClient", "JakartaClient"))
            .start()) {
      for (String style : List.of("listener", "receive", "spring", "springSimple")) {
        try (TestQueue own = new TestQueue(jakarta)) {
          own.beginOutage(style, "brief", "blocking");
          own.dependency.down = false;
          own.awaitServed(MESSAGES);
        }
      }
    }
  }
}

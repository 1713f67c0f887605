package dev.resilience.it.consumers;

import static dev.resilience.it.consumers.TestQueue.MESSAGES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.brokers.AmqpSuite;
import dev.resilience.it.brokers.RabbitMq;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import java.io.IOException;
import java.util.List;
import legacy.consumers.Consumers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** RabbitMQ's consumers, alone and in Spring's containers. Each dead-letters what fails. */
class RabbitMqIT extends ConsumerContract {
  @AutoClose static RabbitMq broker;

  @AutoClose static App app;

  @BeforeAll
  static void startTheBroker() throws IOException {
    broker = new RabbitMq();
    app = with("3.2.7").start();
  }

  private static Launch with(String springVersion) {
    return launchFor(
        "legacy.consumers.RabbitClient",
        broker.address(),
        "org.springframework.amqp:spring-rabbit:" + springVersion);
  }

  static List<String> styles() {
    return List.of("consume", "get", "spring", "springDirect");
  }

  @Override
  App app() {
    return app;
  }

  @Override
  Launch launch() {
    return with("2.4.17");
  }

  @Override
  String usualStyle() {
    return "spring";
  }

  @Override
  boolean getsFailedMessagesAgain(String style) {
    return false;
  }

  @Test
  void aPoisonMessageIsDeadLetteredAfterItsThirdProbe() {
    queue.send(List.of("poison", "next"));
    queue.openCircuit("hasty");

    queue.start("consume", "hasty", "blocking");

    queue.awaitServed(List.of("next"));
    assertThat(dependency.failed).containsExactly("poison", "poison", "poison");
    String url = dependency.urlUnder("shadowed");
    app.call(Consumers.class, "start", queue.name + ".dead", "autoAck", url, "blocking").value();
    Eventually.passes(() -> assertThat(dependency.failed).hasSize(4));
    app.call(Consumers.class, "stop", queue.name + ".dead").value();
  }

  @ParameterizedTest
  @ValueSource(strings = {"consume", "autoAck"})
  void anInterruptBetweenMessagesCostsNoMessage(String style) {
    assertInterruptBetweenMessagesCostsNone(style);
  }

  @ParameterizedTest
  @ValueSource(strings = {"consume", "get", "springDirect"})
  void anInterruptDuringACallsWaitCostsNoMessage(String style) {
    assertInterruptedCallIsMade(style);
  }

  /** The consumers wait side by side, for 11 s, while the broker allows each message 10 s. */
  @Test
  void anOutageLongerThanTheBrokersTimeoutCostsNoMessageAndKeepsTheOrder() throws IOException {
    try (TestQueue inSpring = new TestQueue(app);
        TestQueue neverAcknowledged = new TestQueue(app);
        TestQueue timeoutUnknown = new TestQueue(app);
        TestQueue timeoutInRule = new TestQueue(app)) {
      queue.beginOutage("consumeBriefly", "longer", "blocking");
      inSpring.beginOutage("springBriefly", "longer", "blocking");
      neverAcknowledged.beginOutage("autoAckBriefly", "longer", "blocking");
      timeoutInRule.beginOutage("consume", "bounded", "blocking");
      // The broker closes this one's channel, and Spring opens another.
      timeoutUnknown.beginOutage("spring", "longer", "blocking");
      List<TestQueue> all =
          List.of(queue, inSpring, neverAcknowledged, timeoutInRule, timeoutUnknown);
      all.forEach(each -> each.dependency.down = false);

      for (TestQueue each : all) {
        each.awaitServed(MESSAGES.subList(2, 12));
        assertThat(each.failures()).hasSize(2);
      }
      assertThat(broker.log().lines().filter(line -> line.contains("has timed out"))).hasSize(1);
    }
  }

  /** The circuit is open for 11 s, and prefetched messages fall due every 2 s. */
  @ParameterizedTest
  @ValueSource(strings = {"quorum", "hiddenQuorum"})
  void aLongOutageDoesNotExhaustAQuorumQueuesDeliveryLimit(String kind) {
    try (TestQueue counted = new TestQueue(app, kind)) {
      counted.beginOutage("consume", "bounded", "blocking");
      counted.dependency.down = false;

      Eventually.passes(() -> assertThat(counted.unserved()).containsExactly("m0", "m1"));
      assertThat(counted.failures()).hasSize(2);
    }
  }

  /** The tests of sending run here, so that the broker starts only once. */
  @Nested
  class Producers extends AmqpSuite {
    Producers() {
      super(broker);
    }
  }
}

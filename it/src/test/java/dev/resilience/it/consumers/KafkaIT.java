package dev.resilience.it.consumers;

import static dev.resilience.it.consumers.TestQueue.MESSAGES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.brokers.Kafka;
import dev.resilience.it.brokers.KafkaSuite;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's consumer, alone and in Spring's container. Each test's backlog comes in one batch. */
class KafkaIT extends ConsumerContract {
  @AutoClose static final Kafka broker = new Kafka();

  @AutoClose static final App app = with("org.springframework.kafka:spring-kafka:3.3.10").start();

  private static Launch with(String library) {
    return launchFor("legacy.consumers.KafkaClient", broker.address(), library);
  }

  static List<String> styles() {
    return List.of("spring", "seek", "skip");
  }

  @Override
  App app() {
    return app;
  }

  @Override
  Launch launch() {
    return with("org.springframework.kafka:spring-kafka:2.9.13");
  }

  @Override
  String usualStyle() {
    return "spring";
  }

  @Override
  boolean getsFailedMessagesAgain(String style) {
    return !style.startsWith("skip");
  }

  @ParameterizedTest
  @ValueSource(strings = {"skip", "skipAndCommitOffsets", "spring"})
  void aStopHandsBackTheRecordInHandEvenIfTheApplicationSkipsIt(String style) {
    queue.send(MESSAGES);
    queue.openCircuit("held");
    queue.start(style, "held", "blocking");
    queue.awaitLog("\" waits for the circuit");

    queue.stop();
    assertThat(queue.failures()).singleElement().asString().startsWith("m0").contains("rejected");
    queue.start(style, "shadowed", "blocking");

    queue.awaitServed(MESSAGES);
  }

  @Test
  void theRestOfABatchThatWasHandedBackIsNotSentEvenIfAProbeFallsDue() {
    queue.send(MESSAGES);
    queue.openCircuit("medium");
    queue.start("copy", "medium", "blocking");
    queue.awaitLog("\" waits for the circuit");

    queue.interrupt();
    Eventually.until("the batch has ended", () -> queue.failures().size() == MESSAGES.size());
    queue.stop();
    queue.start("skip", "shadowed", "blocking");

    queue.awaitServed(MESSAGES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy", "skip"})
  void aStopDuringAWaitForAPermitRejectsNothingAndRepeatsNothing(String style) {
    queue.send(MESSAGES);
    queue.start(style, "scarce", "blocking");
    queue.awaitLog("\" waits for");

    queue.stop();
    assertThat(queue.failures()).isEmpty();
    assertNextConsumerServes(style, MESSAGES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy", "ownOffsets"})
  void aStopHandsNothingBackIfTheRecordInHandOrTheStoredOffsetIsUnknown(String style) {
    queue.send(MESSAGES);
    queue.openCircuit("held");
    queue.start(style, "held", "blocking");
    queue.awaitLog("\" waits for the circuit");

    queue.stop();
    assertThat(queue.failures()).isEmpty();
    assertNextConsumerServes(style, MESSAGES);
  }

  @Test
  void aHandBackDoesNotSkipARecordThatTheApplicationHasSoughtBackTo() {
    queue.beginOutage("seekAndGoOn", "held", "blocking");

    queue.stop();

    assertNextConsumerServes("skip", MESSAGES.subList(1, 12));
  }

  @Test
  void aSecondLoopOverABatchLeavesOutWhatWasHandedBack() {
    queue.beginOutage("twoLoops", "held", "blocking");

    queue.stop();

    assertThat(queue.notes()).containsExactly("assigned", "after m0", "after m1");
  }

  /** A further message shows that nothing else is still to come. */
  private void assertNextConsumerServes(String style, List<String> messages) {
    dependency.down = false;
    queue.send(List.of("last"));
    queue.start(style, "shadowed", "blocking");
    queue.awaitServed(Stream.concat(messages.stream(), Stream.of("last")).toList());
  }

  @Test
  void aRecordThatIsAnswered500HasOneProbeForEachDeliveryAfterItsFirstThree() {
    queue.send(List.of("malformed", "next"));

    queue.start("spring", "hasty", "blocking");

    queue.awaitServed(List.of("next"));
    assertThat(dependency.failed).hasSize(2 + 3 + 7); // Spring delivers a record ten times.
  }

  @Test
  void aWaitingConsumerLetsAnotherJoinItsGroup() {
    queue.send(MESSAGES);
    queue.openCircuit("held");
    queue.start("skipBriefly", "held", "blocking");
    queue.awaitLog("waits for the circuit");

    queue.start("skipBriefly", "held", "blocking");
    Eventually.until("the group has rebalanced", () -> queue.notes().size() >= 2);
    queue.stop();
    queue.start("skip", "shadowed", "blocking");

    queue.awaitServed(MESSAGES);
  }

  @Test
  void aCallIsLetThroughBeforeItsProducersTransactionTimesOut() {
    queue.send(List.of("m0"));
    queue.openCircuit("held");

    queue.start("transaction", "held", "blocking");

    queue.awaitServed(List.of("m0"));
    queue.awaitLog("waits for the circuit");
  }

  /** The consumers wait side by side, for 6 s, with a poll interval of 4 s. */
  @Test
  void aWaitLongerThanThePollIntervalCausesNoRebalanceAndCostsNoRecord() {
    try (App oldest = with("org.apache.kafka:kafka-clients:2.8.2").start();
        App newest = with("org.apache.kafka:kafka-clients:4.1.0").start();
        TestQueue ofOldest = new TestQueue(oldest);
        TestQueue ofNewest = new TestQueue(newest);
        TestQueue ofNewProtocol = new TestQueue(newest);
        TestQueue betweenRecords = new TestQueue(app)) {
      Map<TestQueue, String> styles = new LinkedHashMap<>();
      styles.put(ofOldest, "skipBriefly");
      styles.put(ofNewest, "skipBriefly");
      styles.put(ofNewProtocol, "skipNewProtocolBriefly");
      styles.put(queue, "springBriefly");
      styles.forEach(
          (each, style) -> {
            each.send(MESSAGES);
            each.openCircuit("long");
            each.start(style, "long", "blocking");
          });
      betweenRecords.beginOutage("skipBriefly", "long", "blocking");
      betweenRecords.dependency.down = false;

      for (TestQueue each : styles.keySet()) {
        each.awaitServed(MESSAGES);
        assertThat(each.notes()).containsExactly("assigned");
      }
      betweenRecords.awaitServed(MESSAGES.subList(2, 12));
      assertThat(betweenRecords.notes()).containsExactly("assigned");
      assertThat(ofNewest.failures()).isEmpty();
    }
  }

  /** The tests of sending run here, so that the broker starts only once. */
  @Nested
  class Producers extends KafkaSuite {
    Producers() {
      super(broker);
    }
  }
}

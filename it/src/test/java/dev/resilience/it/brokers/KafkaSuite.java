package dev.resilience.it.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Running;
import java.time.Duration;
import legacy.brokers.KafkaSender;
import org.junit.jupiter.api.Test;

/** Kafka's producer under {@code kafka} rules. */
public abstract class KafkaSuite extends BrokerSuite {
  private static final String TIMEOUT = "org.apache.kafka.common.errors.TimeoutException";

  protected KafkaSuite(Kafka broker) {
    super(broker, "kafka", KafkaSender.class);
  }

  @Override
  protected String selector() {
    return "kafka: \"*\"\nrejectBuffered: true";
  }

  @Test
  @Rules("timeout: 200ms, circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 100ms}")
  void byDefaultAnOpenCircuitDropsNothingAndClosesAgain() throws Exception {
    openWarm("");

    broker.whileFrozen(
        () -> {
          assertStopped(callUnder(rule, "sendAndWait", id("awaited")), TIMEOUT);
          app.awaitLog(rule, broker.address(), "-> OPEN");
          callUnder(rule, "send", id("buffered")).value();
          assertThat(call("callbacks").texts()).containsExactly(id("warm") + " ok");
        });

    call("flush").value();
    assertStored("warm", "awaited", "buffered");
    assertThat(call("await", id("buffered")).text()).isEqualTo("ok");
    assertThat(call("callbacks").texts()).hasSize(3).allMatch(told -> told.endsWith(" ok"));
    Eventually.until(
        "a send closes the circuit",
        () ->
            callUnder(rule, "send", "probe").returned()
                && !app.logLines(rule, "-> CLOSED").isEmpty());
  }

  @Test
  @Rules("timeout: 200ms, rejectBuffered: true, " + BRITTLE)
  void withRejectBufferedEachCallbackIsToldOnceAndARejectedRecordIsNotSent() throws Exception {
    openWarm("");

    broker.whileFrozen(
        () -> {
          assertStopped(callUnder(rule, "sendAndWait", id("late")), TIMEOUT);
          app.awaitLog(rule, "-> OPEN");
          callUnder(rule, "send", id("rejected")).value();
          assertRejected(call("await", id("rejected")), TIMEOUT);
        });

    call("flush").value();
    assertStored("warm", "late");
    assertThat(call("callbacks").texts())
        .containsExactlyInAnyOrder(
            id("warm") + " ok", id("late") + " failed for ids", id("rejected") + " failed for ids");
  }

  @Test
  @Rules({"timeout: 50ms", "timeout: 500ms, rejectBuffered: true"})
  void aSendThatWaitsForMetadataIsStoppedOnlyWithRejectBuffered() throws Exception {
    Running[] spared = new Running[1];

    broker.whileFrozen(
        () -> {
          call("open", broker.port(), "").value();
          spared[0] = startUnder(rule, "send", id("spared"));
          Eventually.until(
              "the send waits", () -> call("isWaitingForMetadata").text().equals("true"));
          assertStopped(callUnder(secondRule, "sendAndWait", id("stopped")), TIMEOUT);
        });

    spared[0].await().value();
    call("flush").value();
    assertStored("spared");
  }

  @Test
  @Rules("mode: forcedOpen, rejectBuffered: true")
  void nothingInATransactionIsRejected() {
    call("open", broker.port(), "transactional.id=" + name).value();

    callUnder(rule, "sendInTransaction", id("whole")).value();

    assertStored("whole");
  }

  @Test
  @Rules("timeout: 2s, rejectBuffered: true")
  void lingeringIsNoHang() {
    call("open", broker.port(), "linger.ms=2500").value();
    call("send", id("warm")).value();
    call("flush").value();

    Outcome lingered = callUnder(rule, "sendAndWait", id("lingered"));

    assertThat(lingered.text()).isEqualTo("ok");
    assertThat(lingered.took()).isGreaterThan(Duration.ofSeconds(2));
  }

  @Test
  @Rules("timeout: 1500ms, rejectBuffered: true, " + BRITTLE)
  void aPartitionThatDoesNotExistOpensNothing() {
    openWarm("max.block.ms=2500");

    assertThat(callUnder(rule, "sendToPartition", 7).thrown().message())
        .contains("not present in metadata");

    assertThat(callUnder(rule, "sendAndWait", id("next")).rejected()).isFalse();
  }

  @Test
  @Rules(
      value = {"mode: forcedOpen, rejectBuffered: true", "mode: forcedOpen, rejectBuffered: true"},
      patterns = {"127.0.0.1/audit*", "127.0.0.1/id*"})
  void aRuleForOneTopicLeavesTheOthersAlone() {
    openWarm("");

    callUnder(rule, "sendAndWait", id("other")).value();
    assertRejected(callUnder(secondRule, "sendAndWait", id("named")), TIMEOUT);

    assertStored("warm", "other");
  }

  @Test
  @Rules("bulkhead: {maxConcurrentCalls: 1}, rejectBuffered: true")
  void aRecordKeepsItsPermitUntilItIsAcknowledged() throws Exception {
    openWarm("");

    broker.whileFrozen(
        () -> {
          callUnder(rule, "send", id("first")).value();
          assertRejected(callUnder(rule, "sendAndWait", id("second")), TIMEOUT);
        });

    call("await", id("first")).value();
    callUnder(rule, "sendAndWait", id("third")).value();
    assertStored("warm", "first", "third");
  }

  @Test
  @Rules(
      "inject: {rate: 100, exception: java.lang.IllegalStateException}, rejectBuffered: true, "
          + BRITTLE)
  void aDrillFailsTheFutureAndOpensTheCircuit() {
    openWarm("");

    callUnder(rule, "send", id("injected")).value();

    assertThat(call("await", id("injected")).thrown().message()).contains("injected this fault");
    assertRejected(callUnder(rule, "sendAndWait", id("rejected")), TIMEOUT);
  }

  @Test
  @Rules("timeout: 500ms, " + TWO_IN_A_ROW)
  void sendsThatGetNoAnswerDoNotHideAHang() throws Exception {
    openWarm();
    startAs(KafkaSender.class, "quiet", "patient", "open", broker.port(), "acks=0").await().value();
    startAs(KafkaSender.class, "quiet", "patient", "sendAndWait", "unanswered").await().value();

    assertCircuitOpensDespite(
        "quiet", "sendAndWait", () -> callUnder(rule, "sendAndWait", id("late")).thrown());
  }

  @Test
  @Rules("timeout: 100ms, rejectBuffered: true")
  void callbacksLearnOfTimeoutsOneAtATimeAndInOrder() throws Exception {
    openWarm();

    broker.whileFrozen(
        () -> {
          callUnder(rule, "sendNumbers", 6).value();
          Eventually.until("all are told", () -> call("callbacks").texts().size() == 7);
        });

    call("flush").value();
    assertThat(call("callbacks").texts())
        .containsExactly(id("warm") + " ok", "0", "1", "2", "3", "4", "5");
  }

  @Override
  final void openWarm() {
    openWarm("");
  }

  /** Makes a producer that has connected and knows the topic. */
  private void openWarm(String setting) {
    call("open", broker.port(), setting).value();
    call("sendAndWait", id("warm")).value();
  }
}

package dev.resilience.it.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Running;
import java.util.List;
import legacy.brokers.JmsSender;
import legacy.stores.Load;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for both JMS providers. */
abstract class JmsSuite extends BrokerSuite {
  static final String JMS = "javax.jms.JMSException";

  JmsSuite(BrokerServer broker) {
    super(broker, "jms", JmsSender.class);
  }

  /** Returns the URL of a connection that reconnects by itself, for as long as it takes. */
  abstract String failoverUrl(String address);

  /** Returns the coordinates of the provider's client for {@code jakarta.jms}. */
  abstract String jakartaClient();

  @AfterAll
  void stopTheBroker() {
    broker.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"producer", "cachingTemplate", "pooledTemplate"})
  @Rules("timeout: 200ms, retry: {maxAttempts: 3, waitDuration: 1ms}")
  void aTimeoutLeavesTheConnectionUsableAndRepeatsNoMessage(String style) throws Exception {
    openWarm(style, "tcp://" + broker.address());

    broker.whileFrozen(() -> assertStopped(callUnder(rule, "send", id("late")), JMS));

    call("send", id("next")).value();
    // A template on Artemis is stopped before its send, as it looks the queue up.
    assertThat(broker.stored(name + "-"))
        .isIn(List.of(id("warm"), id("late"), id("next")), List.of(id("warm"), id("next")));
    assertThat(call("connectionFailures").number()).isZero();
  }

  @Test
  @Rules("timeout: 200ms, " + BRITTLE)
  void aTemplateThatMakesASessionForEachMessageIsStoppedAndThenRejected() throws Exception {
    openWarm("singleTemplate", "tcp://" + broker.address());

    broker.whileFrozen(
        () -> {
          assertStopped(callUnder(rule, "send", id("stopped")), JMS);
          assertRejected(callUnder(rule, "send", id("rejected")), JMS);
        });

    call("send", id("next")).value();
    assertStored("warm", "next");
  }

  @Test
  @Rules("timeout: 200ms")
  void aSendThatWaitsForAFailoverIsStoppedAndNeverArrives() {
    try (Relay relay = Relay.to(broker.port())) {
      openWarm("producer", failoverUrl(relay.address()));
      relay.down();
      Eventually.until("the client reconnects", () -> call("isReconnecting").text().equals("true"));

      for (Running send :
          List.of(startUnder(rule, "send", id("a")), startUnder(rule, "send", id("b")))) {
        assertStopped(send.await(), JMS);
      }

      relay.up();
      call("send", id("next")).value();
      assertStored("warm", "next");
    }
  }

  @Test
  @Rules({"mode: forcedOpen", "mode: forcedOpen, rejectBuffered: true"})
  void aSendThatDoesNotWaitForTheBrokerIsRejectedOnlyWithRejectBuffered() {
    openWarm("nonPersistent", "tcp://" + broker.address());

    callUnder(rule, "send", id("spared")).value();
    assertRejected(callUnder(secondRule, "send", id("rejected")), JMS);

    assertStored("warm", "spared");
  }

  @Test
  @Rules("mode: forcedOpen, rejectBuffered: true")
  void nothingInATransactionIsRejected() {
    openWarm("transacted", "tcp://" + broker.address());

    callUnder(rule, "send", id("whole")).value();

    assertStored("warm", "whole");
  }

  @Test
  @Rules(
      value = {"mode: forcedOpen", "mode: forcedOpen"},
      patterns = {"127.0.0.1/audit*", "127.0.0.1/id*"})
  void aRuleForOneDestinationLeavesConnectingAndOtherDestinationsAlone() {
    call("open", "producer", "tcp://" + broker.address()).value();

    callUnder(rule, "send", id("other")).value();
    assertRejected(callUnder(secondRule, "send", id("named")), JMS);

    assertStored("other");
  }

  @Test
  void aContextOfJakartaMessagingGetsItsUncheckedException() throws Exception {
    String rules = "rules: [{name: jakarta, jms: '*', timeout: %s, " + BRITTLE + "}]";
    try (App jakarta =
        App.withRules(rules.formatted("1m"))
            .libraries(jakartaClient(), "org.slf4j:slf4j-nop:2.0.17")
            .classPath(Jakarta.copyOf("legacy.brokers.ContextSender", "JakartaSender"))
            .start()) {
      jakarta.call(Load.class, "open", name, "legacy.brokers.JakartaSender", broker.port()).value();
      assertThat(jakarta.call(Load.class, "write", name).text()).isEqualTo(Load.ACKNOWLEDGED);
      jakarta.rewriteRules(rules.formatted("200ms"));
      jakarta.awaitLog("] reloaded ");

      broker.whileFrozen(
          () ->
              assertThat(jakarta.repeat(2, Load.class, "write", name))
                  .extracting(Outcome::text)
                  .containsExactly(Load.STOPPED, Load.REJECTED));

      assertThat(jakarta.call(Load.class, "harm", name).texts()).isEmpty();
      assertThat(broker.stored(name + "-")).contains(id("1")).doesNotContain(id("3"));
    }
  }

  @Test
  @Rules("timeout: 500ms, " + TWO_IN_A_ROW)
  void sendsThatGetNoAnswerDoNotHideAHang() throws Exception {
    openWarm();
    String url = "tcp://" + broker.address();
    startAs(JmsSender.class, "quiet", "patient", "open", "nonPersistent", url).await().value();
    startAs(JmsSender.class, "quiet", "patient", "send", "unanswered").await().value();

    assertCircuitOpensDespite("quiet", "send", () -> callUnder(rule, "send", id("late")).thrown());
  }

  @Override
  final void openWarm() {
    openWarm("producer", "tcp://" + broker.address());
  }

  final void openWarm(String style, String url) {
    call("open", style, url).value();
    call("send", id("warm")).value();
  }
}

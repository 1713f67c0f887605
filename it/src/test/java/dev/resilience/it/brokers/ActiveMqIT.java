package dev.resilience.it.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Relay;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ActiveMQ Classic under {@code jms} rules. */
class ActiveMqIT extends JmsSuite {
  ActiveMqIT() {
    super(new ActiveMq());
  }

  @Override
  String failoverUrl(String address) {
    return "failover:(tcp://" + address + ")?maxReconnectDelay=100";
  }

  @Override
  String jakartaClient() {
    return "org.apache.activemq:activemq-client:6.1.7";
  }

  @Test
  @Rules("timeout: 200ms")
  void aConnectionWhoseLoginWasStoppedLogsInOnlyOnce() throws Exception {
    call("connect", "tcp://" + broker.address()).value();

    broker.whileFrozen(
        () -> {
          assertStopped(callUnder(rule, "send", id("stopped")), JMS);
          assertStopped(callUnder(rule, "send", id("stopped")), JMS);
        });

    call("send", id("next")).value();
    assertStored("next");
    assertThat(call("connectionFailures").number()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Rules("timeout: 200ms")
  void aFailoverConnectionThatWasStoppedBeforeItsBrokerAnsweredWorksAfterwards(boolean isSilent) {
    try (Relay relay = Relay.to(broker.port())) {
      if (isSilent) {
        relay.silence();
      } else {
        relay.down();
      }
      call("open", "producer", failoverUrl(relay.address())).value();

      assertStopped(callUnder(rule, "send", id("stopped")), JMS);

      if (isSilent) {
        relay.resume();
      } else {
        relay.up();
      }
      call("send", id("next")).value();
      assertStored("next");
    }
  }

  @Test
  @Rules("timeout: 1m, " + BRITTLE)
  void aConnectionThatHasFailedForGoodDoesNotOpenTheCircuit() {
    try (Relay relay = Relay.to(broker.port())) {
      openWarm("producer", "tcp://" + relay.address());
      relay.resetConnections();
      Eventually.passes(
          () -> assertThat(call("send", "lost").thrown().message()).contains("closed"));

      assertThat(callUnder(rule, "send", id("failed")).thrown().message()).contains("closed");

      call("open", "producer", "tcp://" + relay.address()).value();
      callUnder(rule, "send", id("next")).value();
    }
  }
}

package dev.resilience.it.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Running;
import java.util.List;
import legacy.brokers.RabbitPublisher;
import legacy.brokers.SpringPublisher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** RabbitMQ's client under {@code amqp} rules. */
public abstract class AmqpSuite extends BrokerSuite {
  private static final String IO = "java.io.IOException";
  private static final String TIMEOUT = "java.util.concurrent.TimeoutException";

  protected AmqpSuite(RabbitMq broker) {
    super(broker, "amqp", RabbitPublisher.class);
  }

  @Test
  @Rules("timeout: 200ms")
  void noWaitForConfirmsClaimsAnOutcomeAfterATimeoutAndTheChannelLivesOn() throws Exception {
    openWarm("confirms");

    broker.whileFrozen(
        () -> {
          callUnder(rule, "publish", id("late")).value();
          assertStopped(callUnder(rule, "awaitConfirms", "orDie"), IO);
          assertStopped(
              callUnder(rule, "awaitConfirms", "plain"),
              "com.rabbitmq.client.ShutdownSignalException");
          assertStopped(callUnder(rule, "awaitConfirms", "timed"), TIMEOUT);
          assertStopped(callUnder(rule, "awaitConfirms", "timedOrDie"), TIMEOUT);
        });

    call("publish", id("next")).value();
    call("awaitConfirms", "orDie").value();
    assertStored("warm", "late", "next");
  }

  @Test
  @Rules("timeout: 200ms, " + BRITTLE)
  void aMissingConfirmOpensTheCircuitAlthoughNobodyWaitsForIt() throws Exception {
    openWarm("confirms");

    broker.whileFrozen(
        () -> {
          callUnder(rule, "publish", id("unconfirmed")).value();
          app.awaitLog(rule, broker.address(), "-> OPEN");
          assertRejected(callUnder(rule, "publish", id("rejected")), IO);
        });

    assertStored("warm", "unconfirmed");
  }

  @Test
  @Rules({"timeout: 200ms, " + BRITTLE, "timeout: 200ms, rejectBuffered: true, " + BRITTLE})
  void anOpenCircuitSparesAPublishWithoutConfirmsUnlessTheRuleRejectsBuffered() throws Exception {
    openWarm("plain");

    broker.whileFrozen(
        () -> {
          for (String each : List.of(rule, secondRule)) {
            assertStopped(callUnder(each, "openChannel"), IO);
            app.awaitLog(each, "-> OPEN");
          }
          callUnder(rule, "publish", id("spared")).value();
          assertRejected(callUnder(secondRule, "publish", id("rejected")), IO);
        });

    assertStored("warm", "spared");
    Eventually.until(
        "the stopped channel is closed", () -> call("canOpenChannel", 2).text().equals("true"));
  }

  @Test
  @Rules("timeout: 200ms")
  void publishesDoNotPileUpBehindOneThatIsBlocked() throws Exception {
    openWarm("plain");
    Running[] blocked = new Running[1];

    broker.whileFrozen(
        () -> {
          blocked[0] = startUnder(rule, "fillTheSocket");
          Eventually.until("the write is blocked", () -> call("blockedForMillis").number() > 1500);
          assertRejected(callUnder(rule, "publish", id("rejected")), IO);
        });

    blocked[0].await().value();
    callUnder(rule, "publish", id("next")).value();
    assertStored("warm", "next");
  }

  @Test
  @Rules("mode: forcedOpen, rejectBuffered: true")
  void nothingInATransactionIsRejected() {
    call("open", "transactions", broker.address()).value();

    callUnder(rule, "publish", id("whole")).value();

    assertStored("whole");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "nio"})
  @Rules("timeout: 2s, " + BRITTLE)
  void aNodeThatHangsDoesNotKeepTheClientFromTheNext(String style) {
    openWarm(style);
    try (Relay hanging = Relay.to(broker.port())) {
      hanging.silence();

      callUnder(rule, "open", style, hanging.address() + "," + broker.address()).value();
      callUnder(rule, "open", style, hanging.address() + "," + broker.address()).value();

      app.awaitLog(rule, hanging.address(), "-> OPEN");
      assertThat(hanging.acceptedConnections()).isEqualTo(1);
      Eventually.until("the stopped connection is closed", () -> hanging.openConnections() == 0);
    }
  }

  @Test
  void theClientsOwnRecoveryIsNeverRejected() {
    try (Relay relay = Relay.to(broker.port())) {
      call("open", "recovering", relay.address()).value();
      reload("rules: [{name: shut, amqp: '*', mode: forcedOpen, rejectBuffered: true}]");

      relay.resetConnections();

      Eventually.until("it has recovered", () -> call("recoveries").number() == 1);
      assertRejected(call("publish", id("rejected")), IO);
    } finally {
      reload(rulesOfAllTests());
    }
  }

  @Test
  @Rules("timeout: 1m, " + BRITTLE)
  void aWrongPasswordOpensNothing() {
    assertThat(callUnder(rule, "open", "wrongPassword", broker.address()).thrown().type())
        .endsWith("AuthenticationFailureException");

    callUnder(rule, "open", "plain", broker.address()).value();
  }

  @Test
  @Rules(value = "mode: forcedOpen, rejectBuffered: true", patterns = "localhost/amq.default")
  void aRuleNamesAHostAndAnExchangeAlsoForAConnectionThatIsOlderThanItself() {
    reload("rules: []");
    try {
      call("open", "plain", "localhost:" + broker.port()).value();
    } finally {
      reload(rulesOfAllTests());
    }

    Eventually.until("a publish is rejected", () -> callUnder(rule, "publish", "early").rejected());
    callUnder(rule, "open", "plain", "localhost:" + broker.port()).value();
    assertRejected(callUnder(rule, "publish", id("rejected")), IO);
  }

  @Test
  @Rules("timeout: 500ms, " + TWO_IN_A_ROW)
  void publishesThatGetNoAnswerDoNotHideAHang() throws Exception {
    openWarm("plain");

    assertCircuitOpensDespite(name, "publish", () -> callUnder(rule, "openChannel").thrown());
  }

  @Test
  @Rules("rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 1h, timeoutDuration: 0s}")
  void noLimitDropsAPublishWithoutConfirms() {
    openWarm("plain");

    callUnder(rule, "publish", id("first")).value();
    callUnder(rule, "publish", id("second")).value();

    assertStored("warm", "first", "second");
  }

  @Test
  @Rules("mode: forcedOpen")
  void aRejectedPublishGivesSpringsChannelBack() {
    openWarm();
    viaSpring("patient", "open", broker.port()).value();
    viaSpring("patient", "publish", id("before")).value();

    assertThat(viaSpring(rule, "publish", id("rejected")).thrown().message())
        .contains("rejected the call");

    viaSpring("patient", "publish", id("next")).value();
    assertStored("warm", "before", "next");
  }

  private Outcome viaSpring(String ruleName, String method, Object argument) {
    return startAs(SpringPublisher.class, name, ruleName, method, argument).await();
  }

  @Override
  final void openWarm() {
    openWarm("confirms");
  }

  private void openWarm(String style) {
    call("open", style, broker.address()).value();
    call("publish", id("warm")).value();
    assertStored("warm");
  }
}

package dev.resilience.it.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Running;
import dev.resilience.it.kinds.OutageSuite;
import dev.resilience.it.kinds.StoreServer;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import legacy.brokers.MessageInHand;
import legacy.brokers.OnThread;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;

/** The outage suite for a broker, with a second application for the tests of single sends. */
abstract class BrokerSuite extends OutageSuite {
  /** This breaker opens at the first failure, and stays open. */
  static final String BRITTLE =
      "circuitBreaker: {slidingWindowSize: 1, minimumNumberOfCalls: 1, waitDurationInOpenState: 1h}";

  /** This breaker opens at two failures in a row. */
  static final String TWO_IN_A_ROW =
      "circuitBreaker: {slidingWindowSize: 2, failureRateThreshold: 100%,"
          + " waitDurationInOpenState: 1h}";

  final BrokerServer broker;
  App app;

  /** The present test's name for its client, which also begins each of its ids. */
  String name;

  /** The names of the present test's {@link Rules}. */
  String rule;

  String secondRule;

  private final String kind;
  private final Class<?> client;
  private int tests;

  BrokerSuite(BrokerServer broker, String kind, Class<?> client) {
    this.broker = broker;
    this.kind = kind;
    this.client = client;
  }

  @Override
  protected StoreServer server() {
    return broker;
  }

  @Override
  protected String clientClass() {
    return client.getName();
  }

  @Override
  protected String selector() {
    return kind + ": \"*\"";
  }

  @Override
  protected Launch withLibraries(Launch launch) {
    return broker.withClient(launch);
  }

  @BeforeAll
  void startTheSecondApplication() {
    app = withLibraries(App.withRules(rulesOfAllTests())).start();
  }

  /** Each rule applies to the threads that have its name, and the last one to all others. */
  String rulesOfAllTests() {
    StringBuilder file = new StringBuilder("rules:\n");
    for (Method test :
        AnnotationSupport.findAnnotatedMethods(
            getClass(), Rules.class, HierarchyTraversalMode.TOP_DOWN)) {
      Rules rules = test.getAnnotation(Rules.class);
      for (int i = 0; i < rules.value().length; i++) {
        file.append(
            "  - {name: %1$s, %2$s: '%3$s', when: {thread: %1$s}, %4$s}\n"
                .formatted(nameOfRule(test, i), kind, rules.patterns()[i], rules.value()[i]));
      }
    }
    return file + "  - {name: patient, " + kind + ": '*', timeout: 1m}\n";
  }

  private static String nameOfRule(Method test, int index) {
    return "rule" + Integer.toHexString(test.getName().hashCode()) + "-" + index;
  }

  @AfterAll
  void endTheSecondApplication() {
    if (app != null) {
      app.close();
    }
  }

  @BeforeEach
  void nameTheTest(TestInfo test) {
    name = "test" + ++tests + "-" + app.pid();
    rule = nameOfRule(test.getTestMethod().orElseThrow(), 0);
    secondRule = nameOfRule(test.getTestMethod().orElseThrow(), 1);
  }

  void reload(String rules) {
    int before = app.logLines("] reloaded ").size();
    app.rewriteRules(rules);
    app.awaitLogLines(before + 1, "] reloaded ");
  }

  /** Calls a static method of the client's class, under a rule that it never reaches. */
  Outcome call(String method, Object... arguments) {
    return startUnder("patient", method, arguments).await();
  }

  Outcome callUnder(String ruleName, String method, Object... arguments) {
    return startUnder(ruleName, method, arguments).await();
  }

  /** The method gets the test's name before these arguments. */
  Running startUnder(String ruleName, String method, Object... arguments) {
    return startAs(client, name, ruleName, method, arguments);
  }

  /** Does the same for another class, or for a second client of the test. */
  Running startAs(
      Class<?> type, String clientName, String ruleName, String method, Object... arguments) {
    List<Object> all = new ArrayList<>(List.of(arguments));
    all.add(0, clientName);
    return app.start(OnThread.class, "call", ruleName, type.getName(), method, all);
  }

  /** Opens the test's client, whose sends wait for the broker, and has it store the id "warm". */
  abstract void openWarm();

  /** Had the send failed, the message would be lost, or come again and be sent on twice. */
  @Test
  @Rules("timeout: 100ms")
  void aConsumersSendOutlastsItsTimeout() throws Exception {
    openWarm();
    Running consumer = startUnder("patient", "sendAsConsumer", rule, id("passed-on"));
    app.call(MessageInHand.class, "awaitTaken").value();

    broker.whileFrozen(
        () -> {
          app.call(MessageInHand.class, "goOn").value();
          // The freeze is the fault, and lasts for several of the rule's timeouts.
          Awaitility.await().pollDelay(Duration.ofMillis(600)).until(() -> true);
        });

    consumer.await().value();
    assertStored("warm", "passed-on");
  }

  /** Sends of the second client succeed in a freeze, and come between the other's timeouts. */
  void assertCircuitOpensDespite(String unanswered, String send, Runnable timingOut)
      throws Exception {
    broker.whileFrozen(
        () ->
            Eventually.until(
                "the circuit opens",
                () -> {
                  timingOut.run();
                  for (int i = 0; i < 2; i++) {
                    startAs(client, unanswered, rule, send, "unanswered").await().value();
                  }
                  return !app.logLines(rule, "-> OPEN").isEmpty();
                }));
  }

  String id(String end) {
    return name + "-" + end;
  }

  /** Waits until the broker has exactly these of the test's ids, in this order. */
  void assertStored(String... ends) {
    List<String> ids = Arrays.stream(ends).map(this::id).toList();
    Eventually.passes(() -> assertThat(broker.stored(name + "-")).isEqualTo(ids));
  }

  static void assertStopped(Outcome outcome, String exceptionClass) {
    assertThat(outcome.thrown().types()).as("%s", outcome).contains(exceptionClass);
    assertThat(outcome.thrown().message()).contains("stopped the call");
    assertThat(outcome.leftInterrupted()).isFalse();
  }

  static void assertRejected(Outcome outcome, String exceptionClass) {
    assertThat(outcome.thrown().types()).as("%s", outcome).contains(exceptionClass);
    assertThat(outcome.rejected()).as("%s", outcome).isTrue();
  }
}

package dev.resilience.it.brokers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.SwappedLibraries;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/** ActiveMQ Artemis under {@code jms} rules. All but a few of its tests are a long run. */
class ArtemisIT extends JmsSuite {
  private static final String ALWAYS_RUN = "(aTimeoutLeaves|theLateError|aConsumersSend).*";

  ArtemisIT() {
    super(new Artemis());
  }

  @BeforeEach
  void skipTheLongRunUnlessAsked(TestInfo test) {
    String method = test.getTestMethod().orElseThrow().getName();
    assumeTrue(Boolean.getBoolean("artemis") || method.matches(ALWAYS_RUN));
    // The run over versions would put its client for javax in the place of that for jakarta.
    assumeTrue(System.getProperty(SwappedLibraries.WANTED) == null || !method.contains("Jakarta"));
  }

  @Override
  String failoverUrl(String address) {
    return "tcp://" + address + "?reconnectAttempts=-1&retryInterval=50";
  }

  @Override
  String jakartaClient() {
    return "org.apache.activemq:artemis-jakarta-client:2.31.2";
  }

  /** The broker answers the first send with an error, which its channel would give to anybody. */
  @Test
  @Rules("timeout: 1s")
  void theLateErrorOfAStoppedSendDoesNotReachTheNextOne() throws Exception {
    openWarm("producer", "tcp://" + broker.address());
    assertThat(call("sendWithHugeHeader").thrown().message()).contains("max record size");
    Running[] next = new Running[1];

    broker.whileFrozen(
        () -> {
          assertStopped(callUnder(rule, "sendWithHugeHeader"), JMS);
          next[0] = startUnder("patient", "send", id("next"));
          Eventually.until("the send waits", () -> call("isWaiting").text().equals("true"));
        });

    next[0].await().value();
    assertStored("warm", "next");
  }

  @Test
  @Rules("timeout: 200ms")
  void closingASessionAfterATimeoutDoesNotWaitForTheBroker() throws Exception {
    openWarm("producer", "tcp://" + broker.address() + "?callTimeout=600000");

    broker.whileFrozen(
        () -> {
          assertStopped(callUnder(rule, "send", id("late")), JMS);
          call("closeSession").value();
        });

    call("send", id("next")).value();
    assertThat(broker.stored(name + "-")).contains(id("next")).doesNotHaveDuplicates();
  }
}

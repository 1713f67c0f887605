package dev.resilience.it.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Runs those of ActiveMQ's own tests that connect only to brokers which they start on loopback. */
@EnabledIfSystemProperty(named = "activeMq", matches = "true")
class ActiveMqOwnTestsIT {
  private static final String QUICK = "transport.failover.AMQ1925Test";
  private static final List<String> CLASSES =
      List.of(
          QUICK,
          "ActiveMQXAConnectionTxInterruptTest",
          "ProducerFlowControlSendFailTest",
          "ZeroPrefetchConsumerTest",
          "transport.failover.FailoverDuplicateTest",
          "transport.failover.FailoverPrefetchZeroTest",
          "transport.failover.FailoverXATransactionTest");

  /** With rejectBuffered, the agent's own waits replace the client's in asynchronous sends too. */
  private static final String RULES =
      """
      rules:
        - name: far
          jms: "*"
          mode: %s
          rejectBuffered: true
          timeout: 10m
          circuitBreaker: {slidingWindowSize: 10000, minimumNumberOfCalls: 10000}
          bulkhead: {maxConcurrentCalls: 1000}
          rateLimiter: {limitForPeriod: 1000000}
      """;

  @Test
  void limitsThatAreNeverReachedChangeNoResult() {
    List<String> plain = results(run(App.plain(), CLASSES));
    System.out.println(String.join("\n", plain));

    assertThat(plain).filteredOn(result -> result.endsWith("[OK]")).hasSizeGreaterThan(25);
    assertThat(results(run(App.withRules(RULES.formatted("enforce")), CLASSES))).isEqualTo(plain);
  }

  @Test
  void aRuleThatRejectsMakesThoseTestsFail() {
    assertThat(run(App.withRules(RULES.formatted("forcedOpen")), List.of(QUICK)))
        .contains("[X]", "rejected the call");
  }

  /** Returns the name and the outcome of each test, in alphabetical order. */
  private static List<String> results(String output) {
    return Pattern.compile("(?m)^[ |]{4,}[+']-- (.*? \\[(OK|X|A|S)])")
        .matcher(output)
        .results()
        .map(line -> line.group(1).replaceFirst(" \\d+ ms", ""))
        .sorted()
        .toList();
  }

  private static String run(Launch launch, List<String> classes) {
    Stream<String> console =
        Stream.of(
            "org.junit.platform.console.ConsoleLauncher",
            "execute",
            "--details=tree",
            "--details-theme=ascii",
            "--disable-ansi-colors");
    Stream<String> selected = classes.stream().map(name -> "-c=org.apache.activemq." + name);
    try (Jvm tests =
        launch
            .jars(
                "org.junit.platform:junit-platform-console-standalone:1.14.5",
                "org.apache.activemq:activemq-unit-tests:5.18.3:tests",
                "org.apache.activemq:activemq-broker:5.18.3:tests")
            .libraries(
                "org.apache.activemq:activemq-kahadb-store:5.18.3",
                "org.apache.logging.log4j:log4j-core:2.20.0",
                "org.springframework:spring-jms:5.3.31",
                "org.slf4j:slf4j-nop:2.0.17")
            .run(Stream.concat(console, selected).toArray(String[]::new))) {
      ProcessHandle.of(tests.pid()).ifPresent(process -> process.onExit().join());
      return tests.stdout();
    }
  }
}

package dev.resilience.it.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import dev.resilience.it.ops.Cli;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import legacy.overload.Lookups;
import legacy.tally.Counters;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A kind of call needs a descriptor, a client's folder and its registration, and nothing else. */
class NewKindIT {
  private static final String RULES =
      """
      admin: {port: 0}
      rules:
        - {name: retried, tally: "*/retried", retry: {maxAttempts: 3, waitDuration: 1ms}}
        - name: broken
          tally: "*/broken*"
          except: "*/broken-but-excepted"
          circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}
          timeout: 1m
        - {name: narrow, tally: "*/narrow", bulkhead: {maxConcurrentCalls: 1}}
        - {name: pooled, tally: "*/pooled", bulkhead: {maxThreadPoolSize: 1}}
        - {name: rare, tally: "*/rare", rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 365d}}
        - {name: hung, tally: "*/hung", timeout: 1s}
        - {name: hedged, tally: "*/hedged", hedge: {delay: 50ms}}
        - {name: shed, tally: "*/shed", shed: {cpu: 1%}}
        - {name: answered, tally: "*/answered", fallback: [{value: "0"}]}
        - {name: drill, tally: "*/drill", inject: {exception: java.io.EOFException}}
        - name: watched
          tally: "*/watched"
          mode: shadow
          rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 365d}
        - {name: rest, tally: "*", mode: shadow}
      """;
  private static final Path JAR = ExtendedAgent.build();
  private static final Reply SEVEN = Reply.status(200).header("Tally", "7");
  private static final Reply FAILURE = Reply.status(500);

  @AutoClose static final Server SERVER = Server.start();

  @AutoClose
  static final App APP =
      App.plain().file("rules.yml", RULES).flags("-javaagent:" + JAR + "=rules.yml").start();

  @Test
  void aFailedCallIsRetried() {
    SERVER.on("/retried", FAILURE, FAILURE, SEVEN);
    assertThat(read("retried").text()).isEqualTo("7");
    assertThat(SERVER.requests("/retried")).hasSize(3);
  }

  @Test
  void aBreakerOpensForAllButTheExceptedCallsAndShowsInStatus() {
    SERVER.on("/broken", FAILURE);
    SERVER.on("/broken-but-excepted", SEVEN);
    read("broken").thrown(IOException.class);
    read("broken").thrown(IOException.class);

    assertRejected("broken", 2);
    assertThat(read("broken-but-excepted").text()).isEqualTo("7");
    assertThat(Cli.in(APP.folder(), "status", APP.pid()).succeeded())
        .containsPattern("broken +" + SERVER.address() + " +enforce +OPEN");
  }

  @Test
  void aBulkheadLimitsTheCallsInFlightWithAndWithoutAPool() {
    for (String counter : List.of("narrow", "pooled")) {
      Gate gate = new Gate();
      SERVER.on("/" + counter, SEVEN.after(gate));
      Running first = start("read", counter);
      SERVER.awaitRequests("/" + counter, 1);

      assertRejected(counter, 1);
      gate.open();
      assertThat(first.await().text()).isEqualTo("7");
    }
  }

  @Test
  void aRateLimitRejectsAndItsMetricsCountThat() throws IOException {
    SERVER.on("/rare", SEVEN);
    assertThat(read("rare").text()).isEqualTo("7");
    assertRejected("rare", 1);
    assertThat(metric("resilience_rejections_total", "cause=\"rate\"", "name=\"rare\""))
        .isEqualTo(1);
  }

  @Test
  void aTimeoutEndsACallThatIsBlockedOnItsSocket() {
    SERVER.on("/hung", Reply.hang());
    read("hung").thrown(SocketTimeoutException.class);
    Eventually.until("the connection is closed", () -> SERVER.inFlight("/hung") == 0);
  }

  @Test
  void aHedgeAnswersForAnAttemptThatHangs() {
    Gate gate = new Gate();
    SERVER.on("/hedged", FAILURE.after(gate), SEVEN);
    assertThat(start("awaitRead", "hedged").await().text()).isEqualTo("7");
    assertThat(SERVER.requests("/hedged")).hasSize(2);
    gate.open();
  }

  @Test
  void callsAreShedWhileTheProcessIsBusy() {
    SERVER.on("/shed", SEVEN);
    Running burning = APP.start(Lookups.class, "burn");
    Eventually.until("a call is shed", () -> read("shed").rejected());
    APP.awaitLog("shed for lack of CPU");
    Eventually.until(
        "the load ends", () -> APP.call(Lookups.class, "rest").returned() && burning.isDone());
  }

  @Test
  void aFallbackAnswersAFailedCall() {
    SERVER.on("/answered", FAILURE);
    assertThat(read("answered").text()).isEqualTo("0");
  }

  @Test
  void anInjectedFaultTakesThePlaceOfTheCall() {
    read("drill").thrown(EOFException.class);
    assertThat(SERVER.requests("/drill")).isEmpty();
  }

  @Test
  void aShadowRuleOnlyCountsWhatItWouldHaveDone() throws IOException {
    SERVER.on("/watched", SEVEN);
    assertThat(List.of(read("watched").text(), read("watched").text())).containsExactly("7", "7");
    assertThat(metric("resilience_shadow_verdicts_total", "name=\"watched\"", "rejected_rate"))
        .isEqualTo(1);
  }

  @Test
  void suggestGivesABusyTargetARuleOfItsOwn() {
    SERVER.on("/busy", SEVEN);
    APP.repeat(100, Counters.class, "read", host(), SERVER.port(), "busy").forEach(Outcome::value);
    assertThat(Cli.in(APP.folder(), "suggest", APP.pid()).succeeded())
        .containsPattern("tally: \"" + SERVER.address() + "\"\n +mode: shadow.*\n +timeout: \\d+");
  }

  @Test
  void theSchemaTheHintsAndTheChecksKnowTheKind() throws IOException {
    Path folder = Build.newFolder();
    command(folder, "init");
    assertThat(folder.resolve("rules.schema.json")).content().contains("Selects counters");

    Files.writeString(
        folder.resolve("wrong.yml"),
        "rules: [{name: a, taly: a}, {name: b}, {name: c, tally: a, idleTimeout: 1s}]");
    assertThat(command(folder, "check", "wrong.yml"))
        .contains(
            "did you mean 'tally'?",
            "'method' or 'tally'",
            "'idleTimeout' does not apply to tally rules");

    Files.writeString(
        folder.resolve("hidden.yml"), "rules: [{name: a, tally: a}, {name: b, tally: a/b}]");
    assertThat(command(folder, "check", "hidden.yml")).contains("this rule never applies");
  }

  private static String host() {
    return URI.create(SERVER.url("/")).getHost();
  }

  private static Running start(String method, String counter) {
    return APP.start(Counters.class, method, host(), SERVER.port(), counter);
  }

  private static Outcome read(String counter) {
    return start("read", counter).await();
  }

  private static void assertRejected(String counter, int requestsSoFar) {
    Outcome outcome = read(counter);
    outcome.thrown(ConnectException.class);
    assertThat(outcome.rejected()).isTrue();
    assertThat(SERVER.requests("/" + counter)).hasSize(requestsSoFar);
  }

  /** Returns the value of the one line of the admin server's metrics that has all these texts. */
  private static double metric(String... texts) throws IOException {
    String dashboard =
        APP.awaitLog("dashboard at http://").replaceFirst(".*(http://[^/]+)/.*", "$1");
    try (InputStream in = URI.create(dashboard + "/metrics").toURL().openStream()) {
      List<String> lines =
          new String(in.readAllBytes(), StandardCharsets.UTF_8)
              .lines()
              .filter(line -> List.of(texts).stream().allMatch(line::contains))
              .toList();
      assertThat(lines).hasSize(1);
      return Double.parseDouble(lines.get(0).replaceFirst(".* ", ""));
    }
  }

  /** Runs a command of the extended jar, and returns its standard error. */
  private static String command(Path folder, String... arguments) {
    String[] all =
        Stream.concat(Stream.of("-jar", JAR.toString()), Stream.of(arguments))
            .toArray(String[]::new);
    try (Jvm jvm = App.plain().in(folder).run(all)) {
      jvm.awaitExit();
      return jvm.log();
    }
  }
}

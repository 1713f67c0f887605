package dev.resilience.it.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Running;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import legacy.stores.Threads;

/**
 * One application that a class's tests share. It has a rule for each of the {@link Settings},
 * chosen by the name of the calling thread. A test has guards of its own by using a port of its
 * own.
 */
final class Scenario implements AutoCloseable {
  enum Settings {
    PATIENT("timeout: 1m"),
    TIMEOUT("timeout: 300ms"),
    LONGER_TIMEOUT("timeout: 1s"),
    TIMEOUT_AND_RETRY("timeout: 300ms, retry: {maxAttempts: 3, waitDuration: 1ms}"),
    RETRY("retry: {maxAttempts: 3, waitDuration: 1ms}"),
    FORCED_OPEN("mode: forced-open"),
    ONE_CALL_A_YEAR("rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 365d}"),
    TWO_CALLS_A_YEAR("rateLimiter: {limitForPeriod: 2, limitRefreshPeriod: 365d}"),
    /** One failure among two calls opens this breaker for good. */
    BREAKER("timeout: 1m, circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}"),
    /** Only two failures in a row open these two. */
    SLOW_BREAKER(
        "timeout: 1m, circuitBreaker:"
            + " {slidingWindowSize: 2, failureRateThreshold: 100, waitDurationInOpenState: 1h}"),
    SLOW_BREAKER_AND_RETRY(
        "timeout: 1m, retry: {maxAttempts: 3, waitDuration: 1ms}, circuitBreaker:"
            + " {slidingWindowSize: 2, failureRateThreshold: 100, waitDurationInOpenState: 1h}"),
    PROBING_BREAKER(
        "timeout: 1m, circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 10ms,"
            + " permittedNumberOfCallsInHalfOpenState: 1}");

    private final String text;

    Settings(String text) {
      this.text = text;
    }
  }

  final App app;
  private final Class<?> client;
  private Settings settings = Settings.PATIENT;

  /** The other rules are items of a YAML list, which come before those of the kind. */
  Scenario(String kind, Class<?> client, UnaryOperator<Launch> launch, String... otherRules) {
    this(client, launch.apply(App.withRules(rulesOf(kind, otherRules))));
  }

  private Scenario(Class<?> client, Launch launch) {
    this.client = client;
    app = launch.start();
  }

  /** Has no rule of the client's kind. A method rule times the calls under {@code TIMEOUT}. */
  static Scenario withOnlyAMethodRule(Class<?> client, UnaryOperator<Launch> launch) {
    String rules =
        "rules: [{name: code, method: legacy.stores.Threads.call, when: {thread: %s}, %s}]"
            .formatted(Settings.TIMEOUT, Settings.TIMEOUT.text);
    return new Scenario(client, launch.apply(App.withRules(rules)));
  }

  private static String rulesOf(String kind, String... otherRules) {
    String rule = "{name: %1$s, %2$s: \"*\", when: {thread: %1$s}, %3$s}";
    return Stream.concat(
            Stream.of(otherRules),
            Stream.of(Settings.values()).map(each -> rule.formatted(each, kind, each.text)))
        .collect(Collectors.joining(",\n  ", "rules: [", "]\n"));
  }

  /** Chooses the rule of the calls that follow. */
  void use(Settings chosen) {
    settings = chosen;
  }

  Running start(String method, Object... arguments) {
    return app.start(Threads.class, "callAs", settings.name(), client.getName(), method, arguments);
  }

  Outcome call(String method, Object... arguments) {
    return start(method, arguments).await();
  }

  List<Outcome> repeat(int times, String method, Object... arguments) {
    return Stream.generate(() -> call(method, arguments)).limit(times).toList();
  }

  int threadsIn(String method) {
    return app.call(Threads.class, "countIn", method).number();
  }

  /** Asserts that the call timed out with this exception, and left no interrupt behind. */
  static void assertStopped(Outcome outcome, String exception) {
    assertThat(outcome.thrown().type()).as("%s", outcome).endsWith("." + exception);
    assertStopped(outcome);
  }

  /** Asserts that the call timed out, and left no interrupt behind. */
  static void assertStopped(Outcome outcome) {
    assertThat(outcome.thrown().message()).contains("stopped the call");
    assertThat(outcome.leftInterrupted()).isFalse();
  }

  static void assertRejected(Outcome outcome, String exception) {
    assertThat(outcome.thrown().type()).as("%s", outcome).endsWith("." + exception);
    assertThat(outcome.thrown().message()).contains("rejected the call");
  }

  @Override
  public void close() {
    app.close();
  }
}

package dev.resilience.rules.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.rules.AdminSettings;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.BulkheadSettings;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.InjectSettings;
import dev.resilience.rules.LogSettings;
import dev.resilience.rules.OtlpSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.Samples;
import dev.resilience.rules.StatusSet;
import dev.resilience.rules.kind.Kinds;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadingTest {
  @Test
  void aWholeFileBecomesTheModel(@TempDir Path folder) throws Exception {
    RulesFile file =
        RulesReader.read(Files.writeString(folder.resolve("r.yml"), Samples.everything()));
    Rule orders = file.rules.get(0);
    assertThat(orders.circuitBreaker.failureRateThreshold).isEqualTo(30);
    assertThat(orders.circuitBreaker.slidingWindowType)
        .isEqualTo(BreakerSettings.WindowType.TIME_BASED);
    assertThat(orders.failures.recordStatuses).hasToString("[500-599]");
    assertThat(orders.retry.budget).isNull();
    assertThat(orders.per).isEqualTo(Rule.Per.RULE);
    assertThat(orders.idleTimeout).hasMillis(1500);
    assertThat(orders.when.header.get("SOAPAction").matches("urn:getBalance")).isTrue();
    assertThat(orders.fallback.get(1))
        .usingRecursiveComparison()
        .isEqualTo(
            new FallbackSettings.Queue(
                folder.resolve("outbox"), Duration.ofHours(12), 10_000, 10 << 20));
    assertThat(file.rules.get(1).fallback)
        .extracting(FallbackSettings::kind)
        .containsExactly("alternate", "lastGood", "response");
    assertThat(file.rules.get(1).inject)
        .usingRecursiveComparison()
        .isEqualTo(new InjectSettings(10, Duration.ofMillis(100), 503, null));
    assertThat(file.rules)
        .extracting(r -> r.mode)
        .containsExactly(Rule.Mode.ENFORCE, Rule.Mode.SHADOW, Rule.Mode.OFF, Rule.Mode.ENFORCE);
    Rule prices = file.rules.get(3);
    assertThat(prices.timeout).hasSeconds(2);
    assertThat(prices.bulkhead.maxConcurrentCalls).isEqualTo(6);
    assertThat(prices.failures.failedResults)
        .extracting(r -> r.value)
        .containsExactly(null, false, new BigDecimal(-1), "-1", false);
    assertThat(file.fallbackJars).containsExactly(folder.resolve("lib/fallbacks.jar"));
    assertThat(file.log)
        .usingRecursiveComparison()
        .isEqualTo(
            new LogSettings(
                LogSettings.Format.JSON, folder.resolve("agent.log"), LogSettings.Level.WARN));
    assertThat(file.admin)
        .usingRecursiveComparison()
        .isEqualTo(new AdminSettings("127.0.0.1", 0, List.of("*.internal")));
    assertThat(file.otlp)
        .usingRecursiveComparison()
        .isEqualTo(
            new OtlpSettings(
                URI.create("https://collector.internal"),
                Duration.ofSeconds(10),
                Map.of("Api-Key", "k"),
                Map.of("service.name", "shop")));
  }

  @Test
  void emptySectionsHaveTheDocumentedDefaults() throws Exception {
    Rule rule = Samples.rule("http: a, circuitBreaker: , bulkhead: true, retry: {}");
    assertThat(rule.circuitBreaker)
        .usingRecursiveComparison()
        .isEqualTo(
            new BreakerSettings(
                BreakerSettings.WindowType.COUNT_BASED,
                20,
                10,
                50,
                null,
                80,
                null,
                false,
                2,
                Duration.ofMinutes(10),
                3,
                Duration.ofSeconds(60),
                false,
                null,
                null,
                null));
    assertThat(rule.bulkhead)
        .usingRecursiveComparison()
        .isEqualTo(new BulkheadSettings(25, Duration.ZERO, null, null, false, false));
    assertThat(rule.retry)
        .usingRecursiveComparison()
        .isEqualTo(
            new RetrySettings(
                3,
                Duration.ofMillis(500),
                2,
                Duration.ofSeconds(5),
                RetrySettings.Jitter.FULL,
                0.5,
                List.of(),
                List.of(),
                StatusSet.of(List.of("408", "429", "502-504")),
                20.0,
                false));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      timeout: 2 s                 | timeout | 2s
      timeout: 1m30s               | timeout | 90s
      timeout: pt0.5s              | timeout | 500ms
      TIME_OUT: 5 Seconds          | timeout | 5s
      mode: FORCED-OPEN            | mode    | forcedOpen
      mode: OFF                    | mode    | off
      retry: {maxAttempts: 010}    | retry.maxAttempts | 10
      retry: {budget: 0.5 %}       | retry.budget | 0.5%
      retry: {budget: no}          | retry.budget | false
      retry: {waitDuration: 8s}    | retry.exponentialMaxWaitDuration | 8s
      retry: {enableExponentialBackoff: false} | retry.exponentialBackoffMultiplier | 1
      retry: {randomizedWaitFactor: 0.2} | retry.jitter | randomized
      retry: {enableRandomizedWait: false} | retry.jitter | none
      circuitBreaker: {slidingWindowSize: 4} | circuitBreaker.minimumNumberOfCalls | 4
      circuitBreaker: {slidingWindowSize: 4, slidingWindowType: TIME_BASED} | circuitBreaker.minimumNumberOfCalls | 10
      circuitBreaker: {slowCallRateThreshold: 50} | circuitBreaker.slowCallDurationThreshold | 1m
      circuitBreaker: {exponentialBackoffMultiplier: 3} | circuitBreaker.enableExponentialBackoff | true
      circuitBreaker: {exponentialMaxWaitDurationInOpenState: 1h} | circuitBreaker.enableExponentialBackoff | true
      circuitBreaker: {ignoreExceptions: "a.B, a.C"} | ignoreExceptions | [a.B, a.C]
      timeout: "${RULES_TEST_A:${RULES_TEST_B:3}}s" | timeout | 3s
      when: {thread: "$${x}"}      | when.thread | ${x}
      """)
  void aValueMeansWhatItsWriterMeant(String keys, String key, String value) throws Exception {
    assertThat(Samples.rule("http: a, " + keys).effective()).containsEntry(key, value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      retry: {maxAttempts: 5} | retry: {waitDuration: 1s} | retry.maxAttempts | 5
      retry: {maxAttempts: 5} | retry: true | retry.maxAttempts | 5
      retry: {maxAttempts: 5} | retry: false | retry.maxAttempts |
      timeout: 1s | timeout: false | timeout |
      fallback: [lastGood] | fallback: [response] | fallback.1.lastGood.maxAge |
      retry: {jitter: equal} | retry: {enableRandomizedWait: true} | retry.jitter | randomized
      retry: {enableRandomizedWait: true} | retry: {jitter: equal} | retry.jitter | equal
      recordStatuses: 500 | circuitBreaker: {recordStatuses: 503} | recordStatuses | 503
      circuitBreaker: {recordStatuses: 500} | recordStatuses: 503 | recordStatuses | 503
      bulkhead: {maxThreadPoolSize: 2, queueCapacity: 1} | bulkhead: {maxThreadPoolSize: false} | bulkhead.maxConcurrentCalls | 25
      inject: {exception: a.B} | inject: {status: 503} | inject.exception |
      """)
  void aRuleIsSetOverItsPolicyKeyByKey(String policy, String own, String key, String value)
      throws Exception {
    String yaml =
        "policies: {base: {"
            + policy
            + "}, p: {extends: base}}\n"
            + Samples.fileWith("http: a, policy: p, " + own);
    assertThat(RulesReader.parse(yaml).rules.get(0).effective().get(key)).isEqualTo(value);
  }

  @Test
  void oneRulesSettingsDoNotLeakIntoAnotherThroughTheirPolicy() throws Exception {
    RulesFile file =
        RulesReader.parse(
            """
        policies: {p: {circuitBreaker: true, recordStatuses: 500}}
        rules:
          - {name: a, jdbc: a, policy: p, circuitBreaker: {slidingWindowSize: 2}}
          - {name: b, http: b, policy: p}
        """);
    assertThat(file.rules.get(0).failures.recordStatuses).isNull();
    assertThat(file.rules.get(1).failures.recordStatuses).hasToString("[500]");
    assertThat(file.rules.get(1).circuitBreaker.minimumNumberOfCalls).isEqualTo(10);
  }

  @Test
  void aHalfOpenWaitOfZeroMeansNoLimit() throws Exception {
    assertThat(
            Samples.rule("http: a, circuitBreaker: {maxWaitDurationInHalfOpenState: 0}")
                .circuitBreaker
                .maxWaitDurationInHalfOpenState)
        .isGreaterThan(Duration.ofDays(1000));
  }

  @ParameterizedTest
  @CsvSource({
    "java.net.http.HttpClient.send, HTTP, TARGET",
    "okhttp3.Call.*, HTTP, TARGET",
    "java.sql.Statement.execute*, JDBC, TARGET",
    "javax.sql.DataSource#getConnection(), JDBC, TARGET",
    "java.sql.Statement.close, METHOD, RULE"
  })
  void aClientsMethodMakesThatKindOfRule(String method, String kind, Rule.Per per)
      throws Exception {
    Rule rule = Samples.rule("method: " + method);
    assertThat(rule.kind.key).isEqualToIgnoringCase(kind);
    assertThat(rule.per).isEqualTo(per);
    assertThat(rule.selector.patterns(Kinds.METHOD)).hasToString("[" + method + "]");
    assertThat(rule.selector.patterns(Kinds.HTTP))
        .hasToString(rule.kind == Kinds.HTTP ? "[*]" : "[]");
    assertThat(rule.selector.patterns(Kinds.JDBC))
        .hasToString(rule.kind == Kinds.JDBC ? "[*]" : "[]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      empty   | empty | true
      "empty" | empty | false
      null    |       | false
      "null"  | null  | false
      1.50    | 1.50  | false
      """)
  void onlyUnquotedWordsAreSpecialValues(String written, String text, boolean empty)
      throws Exception {
    assertThat(Samples.rule("method: a.B.c, fallback: {value: " + written + "}").fallback.get(0))
        .usingRecursiveComparison()
        .isEqualTo(new FallbackSettings.Value(text, empty));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aByteOrderMarkLineEndsAndTrailingSpacesChangeNothing(Charset charset) throws Exception {
    String saved =
        "\uFEFF---\n"
            + ("#" + "x\uD83D\uDE00".repeat(2000) + "\n" + Samples.everything())
                .replace("\n", " \r\n")
            + "---\n";
    assertThat(
            RulesReader.read("r", saved.getBytes(charset), Path.of("").toAbsolutePath())
                .rules
                .stream()
                .map(Rule::effective)
                .toList())
        .isEqualTo(
            RulesReader.parse(Samples.everything()).rules.stream().map(Rule::effective).toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http: a, fallback: {response: {body: SECRET}}",
        "http: a, fallback: {response: {headers: {X: SECRET}}}",
        "http: a, when: {header: {Authorization: SECRET}}",
        "http: a, fallback: {alternate: 'https://u:SECRET@b'}",
        "jdbc: 'jdbc:mysql://a/x?password=SECRET'",
        "method: a.B.c, fallback: {value: '${RULES_TEST_A:SECRET}'}"
      })
  void effectiveSettingsShowThatASecretChangedButNotTheSecret(String keys) throws Exception {
    Map<String, String> effective = Samples.rule(keys).effective();
    assertThat(effective.toString()).doesNotContain("SECRET");
    assertThat(effective)
        .isEqualTo(Samples.rule(keys).effective())
        .isNotEqualTo(Samples.rule(keys.replace("SECRET", "OTHER")).effective());
  }

  @Test
  void aPlaceholderReadsAPropertyBeforeTheEnvironment() throws Exception {
    String keys = "http: a, fallback: {response: {body: '${PATH:unset}'}}";
    assertThat(Samples.rule(keys).fallback.get(0))
        .hasFieldOrPropertyWithValue("body", System.getenv("PATH"));
    System.setProperty("PATH", "${not read again}");
    try {
      assertThat(Samples.rule(keys).fallback.get(0))
          .hasFieldOrPropertyWithValue("body", "${not read again}");
    } finally {
      System.clearProperty("PATH");
    }
  }
}

package dev.resilience.rules.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.read.RulesReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportTest {
  private static final String RETRY = "resilience4j.retry.instances.a.";

  @TempDir Path folder;

  private String yaml(String content, String... profiles) throws Exception {
    return Imports.text(folder.resolve("a.yml"), content, profiles);
  }

  private String properties(String content, String... profiles) throws Exception {
    return Imports.text(folder.resolve("a.properties"), content, profiles);
  }

  @Test
  void whatATimeoutDoesToTheWorkIsCarriedOver() throws Exception {
    String text =
        yaml(
            """
            resilience4j.timelimiter.instances:
              usual: {timeoutDuration: 2s}
              shared: {cancelRunningFuture: false}
            hystrix.command.gentle.execution.isolation.thread.interruptOnTimeout: false
            """);

    assertThat(Imports.rule(text, "usual").cancelRunningFuture).isTrue();
    assertThat(Imports.rule(text, "shared").cancelRunningFuture).isFalse();
    assertThat(Imports.rule(text, "usual").interruptOnTimeout).isTrue();
    assertThat(Imports.rule(text, "gentle").interruptOnTimeout).isFalse();
  }

  @Test
  void yamlIsReadWithAnchorsReferencesAndMavenTokens() throws Exception {
    String text = yaml(Imports.YAML);
    Rule rule = Imports.rule(text, "payments");
    assertThat(rule.effective())
        .containsEntry("circuitBreaker.slidingWindowSize", "30")
        .containsEntry("circuitBreaker.failureRateThreshold", "40%")
        .containsEntry("circuitBreaker.waitDurationInOpenState", "5s")
        .containsEntry("retry.waitDuration", "2s")
        .containsEntry("timeout", "1s");
    assertThat(rule.failures.ignoreExceptions)
        .containsExactly("com.acme.Declined", "com.acme.Unknown");
    assertThat(RulesReader.parse(text).rules).hasSize(1);
    assertThat(RulesReader.parse(text).warnings).isEmpty();
    assertThat(Imports.prose(text))
        .contains(
            "method: FILL.IN.",
            "registerHealthIndicator' (a.yml:9)",
            "'prod & !eu' (a.yml:22) was left out",
            "{idempotent: true}  # runs a failed call AGAIN");
  }

  @Test
  void aProfileReplacesAListWhole() throws Exception {
    assertThat(Imports.rule(yaml(Imports.YAML, "prod"), "payments").failures.ignoreExceptions)
        .containsExactly("com.acme.Other");
    assertThat(Imports.rule(yaml(Imports.YAML, "prod", "eu"), "payments").failures.ignoreExceptions)
        .hasSize(2);
    assertThat(yaml("spring.profiles.active: @env@\n" + Imports.YAML)).contains("reads 'env'");
    assertThat(yaml(Imports.YAML, "prdo"))
        .contains("No document or file belongs to the profile 'prdo'");
  }

  @Test
  void propertiesAreReadWithIndexedListsAndTheOldProfileKey() throws Exception {
    assertThat(Imports.rule(properties(Imports.PROPERTIES), "a").retry.retryExceptions)
        .containsExactly("java.sql.SQLException", "java.io.IOException");
    assertThat(Imports.rule(properties(Imports.PROPERTIES), "stock").mode)
        .isEqualTo(Rule.Mode.ENFORCE);
    String text = properties(Imports.PROPERTIES, "prod");
    assertThat(Imports.rule(text, "stock").mode).isEqualTo(Rule.Mode.FORCED_OPEN);
    assertThat(Imports.prose(text))
        .contains("rejects EVERY call", "maxRequestsInBatch' (a.properties:6)");
  }

  @Test
  void filesReadTheSameHoweverTheyWereSaved() throws Exception {
    for (var sample :
        Map.of(
                "a.yml",
                Imports.YAML,
                "a.properties",
                Imports.PROPERTIES,
                "a.txt",
                Imports.PROPERTIES)
            .entrySet()) {
      Path file = folder.resolve(sample.getKey());
      String plain = sample.getValue();
      String expected = Imports.text(file, plain, "prod");
      for (String ending : List.of("\r\n", "\r", "  \n")) {
        for (String charset : List.of("UTF-8", "UTF-16LE", "UTF-16BE")) {
          Files.write(file, ("\ufeff" + plain.replace("\n", ending)).getBytes(charset));
          assertThat(Import.of(List.of(file), List.of("prod"), Application.UNKNOWN).text)
              .isEqualTo(expected);
        }
      }
      Files.write(file, (plain + "# caf\u00e9\n").getBytes(StandardCharsets.ISO_8859_1));
      assertThat(Import.of(List.of(file), List.of("prod"), Application.UNKNOWN).text)
          .isEqualTo(expected);
    }
    assertThat(
            Imports.rule(properties("RESILIENCE4J.RETRY.INSTANCES.A.MAX_ATTEMPTS=7"), "A")
                .retry
                .maxAttempts)
        .isEqualTo(7);
    assertThat(
            Imports.rule(properties("HYSTRIX.THREADPOOL.DEFAULT.CORESIZE=7"), "default")
                .bulkhead
                .maxConcurrentCalls)
        .isEqualTo(7);
  }

  @Test
  void aRetryThatAPredicateNarrowedStaysOff() throws Exception {
    String text = properties(RETRY + "retryExceptionPredicate=com.acme.OnlyIfSafe");
    assertThat(Imports.rule(text, "a").retry).isNull();
    assertThat(text).contains("The retry is off");
  }

  @Test
  void whatIsLostOrChangedIsNoted() throws Exception {
    String text =
        properties(
            RETRY
                + "maxAttempts=99999\n"
                + RETRY
                + "enableExponentialBackoff=true\n"
                + RETRY
                + "maxRetryAttempts=2\n"
                + RETRY
                + "typo=1\n"
                + RETRY
                + "waitDuration=${PATH}\n");
    assertThat(Imports.prose(text))
        .contains(
            "maxAttempts was lowered to 10000",
            "Backoff' (a.properties:2) was left out",
            "rename it to maxAttempts",
            "typo' (a.properties:4)",
            "reads 'PATH', which these files do not set");
    assertThat(Imports.rule(properties(RETRY + "maxAttempts=${ATTEMPTS:8}"), "a").retry.maxAttempts)
        .isEqualTo(8);
  }

  @Test
  void anInstanceWithBothBulkheadsGetsARuleForEach() throws Exception {
    String text =
        yaml(
            "resilience4j: {bulkhead.instances.a: {}, thread-pool-bulkhead.instances.a: {maxThreadPoolSize: 3, coreThreadPoolSize: 2}}");
    assertThat(Imports.rule(text, "a").bulkhead.threadPool).isNull();
    assertThat(Imports.rule(text, "a-pool").bulkhead.maxConcurrentCalls).isEqualTo(103);
  }

  @Test
  void namesStayText() throws Exception {
    for (String name :
        List.of(
            "a: b # c",
            "*x",
            "\"q\" \\",
            "\u652f\u4ed8\ud83d\ude00",
            "{a}",
            "!!x",
            "1.5",
            "- x",
            "a.b")) {
      String text =
          yaml("resilience4j.bulkhead.instances:\n  '[" + name + "]': {maxConcurrentCalls: 2}");
      assertThat(Imports.rule(text, name).bulkhead.maxConcurrentCalls).isEqualTo(2);
    }
    RulesFile broken = RulesReader.parse(properties(RETRY + "x\\nadmin\\:\\ true\\n=1"));
    assertThat(broken.admin).isNull();
  }

  @Test
  void aBadFileGetsOneMessageWithItsPlace() {
    Map.of(
            RETRY + "waitDuration=1.5 secs",
            "a.properties:1: '" + RETRY + "waitDuration' must be a duration",
            "\n" + RETRY + "maxAttempts=-1",
            "a.properties:2: ",
            RETRY + "baseConfig=nope",
            "an entry under 'configs'",
            RETRY + "baseConfig=b\nresilience4j.retry.configs.b.baseConfig=b",
            "circle",
            RETRY + "maxAttempts=${x}\nx=${x}${x}",
            "circle",
            RETRY + "maxAttempts=${p}\np=hunter2",
            "must be a whole number",
            "spring.profiles=a & b | c",
            "profile expression",
            (RETRY + "maxAttempts=1\n").repeat(10_001),
            "more than 10,000",
            "server.port=1",
            "found no Resilience4j",
            "#".repeat((1 << 20) + 1),
            "larger than 1 MB")
        .forEach(
            (content, message) ->
                assertThatThrownBy(() -> properties(content))
                    .isInstanceOf(ImportException.class)
                    .hasMessageContaining(message)
                    .hasMessageNotContaining("hunter2"));
    assertThatThrownBy(() -> properties("x=\\u12")).hasMessageContaining("four hex digits");
    StringBuilder aliases = new StringBuilder("a0: &a0 {x: 1}\n");
    for (int i = 1; i < 40; i++) {
      aliases.append("a%d: &a%d {x: *a%d, y: *a%d}\n".formatted(i, i, i - 1, i - 1));
    }
    Map.of(
            "a: [1\nb: 2",
            "a.yml:2: this is not valid YAML",
            "a: 1\na: 2",
            "a.yml:2: the key 'a' is repeated",
            "a: &a {<<: *a}",
            "50 levels",
            "[".repeat(9999),
            "50 levels",
            aliases.toString(),
            "larger than 10 MB",
            "PK\0\0",
            "not a text file",
            "",
            "found no Resilience4j")
        .forEach(
            (content, message) ->
                assertThatThrownBy(() -> yaml(content))
                    .isInstanceOf(ImportException.class)
                    .hasMessageContaining(message));
  }
}

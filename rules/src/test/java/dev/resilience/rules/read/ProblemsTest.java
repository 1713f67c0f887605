package dev.resilience.rules.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.rules.Samples;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProblemsTest {
  @Test
  void everyErrorIsReportedOnceWithItsPlaceAndAHint() {
    assertThat(
            Samples.errors(
                """
        policies:
          used:
            circuitBreaker:
              failureRateTreshold: 50
          unused: {rateLimiter: true}
        rules:
          - {name: a, http: a, policy: used, timeout: 5}
          - {name: a, http: b, policy: used}
          - {name: c, http: c, policy: usde}
        """))
        .containsExactly(
            "rules.yml:4:7: unknown key 'failureRateTreshold'; did you mean 'failureRateThreshold'?",
            "rules.yml:5:12: 'rateLimiter' needs 'limitForPeriod'",
            "rules.yml:7:47: invalid 'timeout': a bare number is ambiguous; add a unit, as in 500ms or 30s",
            "rules.yml:8:6: the rule on line 7 has this name already",
            "rules.yml:9:24: no policy is named 'usde'; did you mean 'used'?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      timeout: 1s | needs a selector
      http: [] | needs a selector
      htpp: a | did you mean 'http'
      http: a, jdbc: b | one selector
      http: a, method: a.B.c | an HTTP method goes in the pattern
          method: fetch | a class and a method
      http: a, timeout: 0 | from 1ms to 365d, or false
      http: a, timeout: true | invalid 'timeout'
      http: a, timeout: -1s | invalid 'timeout'
      http: a, timeout: "1,5s" | a point for decimals
      http: a, timeout: 1s, time-out: 2s | repeated key
      http: a, timeout: "${RULES_TEST_A}" | no system property or environment variable is named 'RULES_TEST_A'
      http: a, maxAttempts: 3 | belongs under 'retry'
      http: a, retry: {timeout: 1s} | belongs on the rule
      http: a, extends: p | did you mean 'policy'
      http: a, timeLimiter: {} | write 'timeout
      jdbc: a, hedge: true | 'hedge' does not apply to jdbc rules
      method: a.B.c, hedge: true | runs the method twice at once
      http: a, hedge: {delay: p99} | or p95
      http: a, circuitBreaker: {healthCheck: health} | a path such as /health
      http: a, circuitBreaker: {healthCheck: 'http://u:p@a/'} | with no user name
      jdbc: a, circuitBreaker: {healthCheck: /health} | write a whole URL
      http: a, bulkhead: {maxConcurrentCalls: many} | or auto
      http: a, bulkhead: {maxConcurrentCalls: auto, maxThreadPoolSize: 25} | with a thread pool the limit is
      http: a, bulkhead: {maxConcurrentCalls: 1.000} | a whole number
      http: a, mode: on | one of enforce, shadow, forcedOpen, off
      http: a, circuitBreaker: {failureRateThreshold: 0.5} | ambiguous
      http: a, circuitBreaker: {failureRateThreshold: 101%} | to 100%
      http: a, recordStatuses: 600 | from 100 to 599
      http: a, recordStatuses: 500, circuitBreaker: {recordStatuses: 500} | keep one
      http: a, ignoreExceptions: a.B.class | full name
      http: a, retry: {waitDuration: 2s, exponentialMaxWaitDuration: 1s} | shorter than
      http: a, retry: {jitter: full, enableRandomizedWait: true} | contradicts
      http: a, bulkhead: {queueCapacity: 1} | needs 'maxThreadPoolSize'
      http: a, bulkhead: {maxThreadPoolSize: 1, coreThreadPoolSize: 2} | larger than
      http: a, bulkhead: {maxThreadPoolSize: 1, maxConcurrentCalls: 2} | remove 'maxConcurrentCalls'
      http: a, inject: true | needs a 'delay'
      http: a, inject: {status: 503, exception: a.B} | not both
      http: a, failedResults: [null] | does not apply to http
      http: a, fallback: {value: 1} | does not apply to http
      http: a, fallback: {response: {}, lastGood: {}} | exactly one key
      http: a, fallback: {response: {body: []}} | put it in quotes
      http: a, fallback: {response: {status: 204, body: x}} | has no body
      http: a, fallback: {response: {headers: {X: "a\\r\\nY: b"}}} | one line
      http: a, fallback: {response: {headers: {"X Y": a}}} | header's name
      http: a, fallback: {response: {headers: {Content-Length: 1}}} | leave out
      http: a, fallback: {alternate: backup} | http or https URL
      http: POST a, fallback: queue | 'directory' is missing
      http: POST a, fallback: lastGood | only GET
      http: a, fallback: {queue: {directory: d}} | names a write's HTTP method
      http: GET a, fallback: {queue: {directory: d}} | names a write's HTTP method
      http: [POST a, POST *], fallback: {queue: {directory: d}} | names a write's HTTP method
      jdbc: a, bulkhead: {maxThreadPoolSize: 2} | belong to the caller's thread
      jdbc: a, fallback: lastGood | does not apply to jdbc
      jdbc: a, when: {header: {A: b}} | does not apply to jdbc
      jdbc: a, inject: {status: 503} | does not apply to jdbc
      jdbc: "postgresql://a" | starts with jdbc:
      method: a.B.c, retry: true | idempotent: true
      method: a.B.c, retry: {idempotent: ture} | true or false
      method: a.B.c, idleTimeout: 1s | does not apply to method
      method: a.B.get*, fallback: {value: 1} | without *
      method: a.B.c, fallback: lastGood | sameForAllCallers: true
      method: "a.B.c(String name)" | types alone
      method: [a.B.c, okhttp3.Call.execute] | a rule of its own
      """)
  void aMistakeInARuleGetsOneErrorThatSaysWhatToDo(String keys, String message) {
    assertThat(Samples.errors(Samples.fileWith(keys)))
        .singleElement()
        .asString()
        .startsWith("rules.yml:2:")
        .contains(message);
  }

  /** In these files a slash stands for a line break. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      `` | rules.yml: the file is empty
      `# only a comment` | the file is empty
      rules: | the list is missing
      log: {} | 'rules' is missing
      - name: a | expected 'rules:'
      rules:/- name: a/  http: */ | 3:9: YAML reads a leading *
      rules:/- name: a/  http: *.internal/ | 3:9: YAML reads a leading *
      rules:/\t- name: a | 2:1: YAML does not allow a tab
      rules:/- name: a/   http: b | 3:8: this does not line up
      rules:/- name: "a/ | 2:9: this quote is never closed
      rules: [{name: ${A}}] | put a ${...} value in quotes
      rules: [{name: a | is not closed
          log: {}/rules:\u00a0[] | no-break space
          rules: []/\u00a0log: {} | no-break space
      rules: []/---/rules: [] | 3:1: a second YAML document
      rules: !!java.io.File [] | tags are not supported
      rules: !mine [] | tags are not supported
      rules: &a [*a] | inside its own anchor
      rules: []/<<: 1 | takes an alias
      rules: []/policies: {a: {extends: b}, b: {extends: a}, c: {extends: a}} | circle
      rules: []/policies: {a: {extends: a}} | circle
      rules: []/policies: {a: {http: b}} | belongs on a rule
      rules: []/policies: {a: {fallback: [{}]}} | exactly one key
      policies: {p: {retry: true}}/rules:/- {name: a, method: a.B.c, policy: p} | 3:3: a retry runs the method again
      rules:/- {name: a, http: a, bulkhead: {shared: s}}/- {name: b, jdbc: b, bulkhead: {shared: s, maxConcurrentCalls: 1}} | differs from line 2
      rules:/- {name: a, http: a, rateLimiter: {shared: s, limitForPeriod: 1}}/- {name: b, http: b, rateLimiter: {shared: s, limitForPeriod: 2}} | differs from line 2
      """)
  void aMistakeInTheFileGetsOneErrorThatSaysWhatToDo(String file, String message) {
    assertThat(Samples.errors(file.replace('/', '\n')))
        .singleElement()
        .asString()
        .contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      http: a, circuitBreaker: true | cannot see a hang
      http: a, retry: {fail-after-max-attempts: true} | 'failAfterMaxAttempts' is a Resilience4j key
      http: a, retry: {enableExponentialBackoff: false, exponentialBackoffMultiplier: 3} | has no effect while
      http: "https://a/" | only the root path
      http: POST *, fallback: response | answers a write only
      jdbc: a, policy: statuses | 'retryStatuses' does not apply to jdbc rules
      jdbc: a, policy: answer | 'response' does not apply to jdbc rules
      """)
  void aSettingWithoutEffectGetsAWarning(String keys, String message) throws Exception {
    String policies =
        "policies: {statuses: {retry: {retryStatuses: 500}}, answer: {fallback: response}}\n";
    assertThat(Samples.warnings(policies + Samples.fileWith(keys)))
        .singleElement()
        .asString()
        .contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      http: "*" | http: POST a/x | true
      http: a/x/**, mode: off | http: a:1/x/y/* | true
      http: "*" | method: okhttp3.Call.execute | true
      jdbc: "*" | jdbc: a | true
      jdbc: "jdbc:h2:" | jdbc: "jdbc:h2:mem:" | true
      method: a.B.* | method: a.B.c(int) | true
      http: "*", mode: shadow | http: a | false
      http: "*", when: {thread: x} | http: a | false
      method: okhttp3.Call.execute | http: a | false
      http: GET a | http: a | false
      http: a | http: [a, b] | false
      http: "*" | jdbc: a | false
      method: a.B.c(int) | method: a.B.c | false
      """)
  void aRuleThatAnEarlierOneHidesGetsAWarning(String first, String second, boolean hidden)
      throws Exception {
    List<String> warnings =
        Samples.warnings(Samples.fileWith(first) + "  - {name: s, " + second + "}");
    assertThat(warnings)
        .hasSize(hidden ? 1 : 0)
        .allMatch(w -> w.contains("3:5: this rule never applies: the rule on line 2"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http: a, timeout: X",
        "http: a, policy: X",
        "http: a, mode: X",
        "http: a, retry: X",
        "http: X",
        "jdbc: X",
        "method: X",
        "http: a, fallback: X",
        "http: a, fallback: {alternate: X}",
        "http: a, recordStatuses: X"
      })
  void noErrorShowsAPlaceholdersValueOrAPassword(String keys) {
    System.setProperty("rules.test.secret", "hunter2 @");
    try {
      for (String value : List.of("'${rules.test.secret}'", "'mysql://u:hunter2@a'")) {
        assertThat(Samples.errors(Samples.fileWith(keys.replace("X", value))))
            .isNotEmpty()
            .noneMatch(e -> e.contains("hunter2"));
      }
    } finally {
      System.clearProperty("rules.test.secret");
    }
  }

  @Test
  void aKeyCannotForgeALogLine() {
    assertThat(Samples.errors("rules: []\n\"a\\nERROR\": 1"))
        .singleElement()
        .asString()
        .contains("ERROR")
        .doesNotContain("\n");
  }

  @Test
  void aFileThatCannotBeReadSaysWhy(@TempDir Path folder) {
    assertThatThrownBy(() -> RulesReader.read(folder.resolve("none.yml")))
        .hasMessageEndingWith("none.yml: there is no such file");
    assertThatThrownBy(() -> RulesReader.read(folder)).isInstanceOf(InvalidRulesException.class);
    assertThatThrownBy(
            () ->
                RulesReader.read(
                    "r", "# caf\u00e9\nrules: []".getBytes(StandardCharsets.ISO_8859_1), folder))
        .hasMessageContaining("save it as UTF-8");
    assertThatThrownBy(
            () -> RulesReader.read("r", "rules: []".getBytes(StandardCharsets.UTF_16LE), folder))
        .hasMessageContaining("save the file as UTF-8");
  }
}

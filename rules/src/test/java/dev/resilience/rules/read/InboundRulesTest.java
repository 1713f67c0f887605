package dev.resilience.rules.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.rules.Rule;
import dev.resilience.rules.Samples;
import dev.resilience.rules.kind.InboundPattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InboundRulesTest {
  @ParameterizedTest
  @CsvSource({
    "/**, GET, /, true",
    "/, GET, /, true",
    "/, GET, /a, false",
    "/a/**, POST, /a, true",
    "/a/**, POST, /ab, false",
    "/a/, GET, /a, true",
    "/a/*, GET, /a/b/c, false",
    "/**/*.jsp, GET, /a/b/c.jsp, true",
    "GET /a, HEAD, /a, true",
    "HEAD /a, GET, /a, false",
    "'get,put /a', PUT, /a, true",
    "GET /a, POST, /a, false"
  })
  void aPatternMatchesMethodAndPath(String pattern, String method, String path, boolean matches) {
    assertThat(InboundPattern.parse(pattern).matches(method, path)).isEqualTo(matches);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          inbound: "*" | /** stands for every path
          inbound: shop.internal/a | and no host
          inbound: FETCH /a | only HTTP methods
          inbound: /a%20b | matched decoded
          inbound: /a/../b | . or .. segments
          inbound: "/a?b" | a query
          inbound: /a, circuitBreaker: true | could close the path to all
          inbound: /a, retry: true | answered only once
          inbound: /a, hedge: {delay: 1s} | answered only once
          inbound: /a, timeout: 1s | cannot be stopped safely
          inbound: /a, idleTimeout: 1s | its own timeouts
          inbound: /a, fallback: [{response: {}}] | gets 503 or 429
          inbound: /a, inject: {delay: 1s} | stands in for a dependency
          inbound: /a, bulkhead: {maxThreadPoolSize: 2} | has to stay on the container
          """)
  void whatCannotWorkIsRefusedWithTheReason(String rule, String message) {
    assertThatThrownBy(() -> RulesReader.parse("rules: [{name: r, " + rule + "}]"))
        .hasMessageContaining(message);
  }

  @Test
  void aRuleTakesWhatItCanOfAPolicyForOutgoingCalls() throws Exception {
    String yaml =
        """
        policies: {p: {timeout: 1s, bulkhead: {maxConcurrentCalls: 7}}}
        rules: [{name: r, inbound: /a, policy: p}]
        """;
    Rule rule = RulesReader.parse(yaml).rules.get(0);
    assertThat(rule.timeout).isNull();
    assertThat(rule.bulkhead.maxConcurrentCalls).isEqualTo(7);
    assertThat(Samples.warnings(yaml)).singleElement().asString().contains("'timeout' does not");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {name: a, inbound: /a/**}, {name: b, inbound: GET /a/b} | never applies
          {name: a, inbound: /*} | write /** for every path
          """)
  void aLikelyMistakeIsPointedOut(String rules, String warning) throws Exception {
    assertThat(Samples.warnings("rules: [" + rules + "]"))
        .singleElement()
        .asString()
        .contains(warning);
  }
}

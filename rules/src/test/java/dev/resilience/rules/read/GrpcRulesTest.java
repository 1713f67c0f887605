package dev.resilience.rules.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.rules.Rule;
import dev.resilience.rules.Samples;
import dev.resilience.rules.kind.Kinds;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrpcRulesTest {
  @ParameterizedTest
  @CsvSource({
    "*, true",
    "Prices.internal:9090, true",
    "prices.internal:9091, false",
    "*/shop.Prices, true",
    "*/shop.Price, false",
    "*/shop.*/Get*, true",
    "*/shop.Prices/Get, false"
  })
  void aPatternMatchesHostPortServiceAndMethod(String pattern, boolean matches) {
    assertThat(Kinds.GRPC.parse(pattern).matches("prices.internal", 9090, "shop.Prices/GetAll"))
        .isEqualTo(matches);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          grpc: "dns:///a" | leave out the scheme
          grpc: a/b/c/d | after the host write
          grpc: a/ | after the host write
          grpc: a, recordStatuses: [503] | an HTTP status in
          http: a, inject: {status: UNAVAILABLE} | a gRPC code in
          grpc: a, retry: {retryStatuses: [UNAVAILIBLE]} | a gRPC code such as
          grpc: a, fallback: [{response: {}}] | does not apply to grpc rules
          grpc: a, idleTimeout: 1s | does not apply to grpc rules
          """)
  void whatCannotWorkIsRefused(String rule, String message) {
    assertThatThrownBy(() -> RulesReader.parse("rules: [{name: r, " + rule + "}]"))
        .hasMessageContaining(message);
  }

  @Test
  void eachRuleTakesTheStatusesOfItsKindFromAPolicy() throws Exception {
    String yaml =
        """
        policies: {p: {recordStatuses: [503, aborted], retry: {retryStatuses: [502]}}}
        rules:
          - {name: h, http: a, policy: p}
          - {name: g, grpc: a, policy: p, inject: {status: UNAVAILABLE}}
        """;
    List<Rule> rules = RulesReader.parse(yaml).rules;
    assertThat(rules.get(0).failures.recordStatuses).hasToString("[503]");
    assertThat(rules.get(1).failures.recordStatuses).hasToString("[ABORTED]");
    assertThat(rules.get(1).retry.retryStatuses).hasToString("[UNAVAILABLE]");
    assertThat(rules.get(1).inject.status).isEqualTo(14);
    assertThat(Samples.warnings(yaml)).singleElement().asString().contains("an HTTP status in");
  }

  @Test
  void aRuleBehindAWiderOneIsReported() throws Exception {
    assertThat(Samples.warnings("rules: [{name: a, grpc: h/s.S}, {name: b, grpc: 'h:1/s.S/M'}]"))
        .singleElement()
        .asString()
        .contains("never applies");
  }
}

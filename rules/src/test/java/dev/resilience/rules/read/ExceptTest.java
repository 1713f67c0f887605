package dev.resilience.rules.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.rules.Rule;
import dev.resilience.rules.Samples;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExceptTest {
  private static String file(String selector, String except) {
    return "rules:\n  - {name: a, " + selector + ", except: " + except + "}\n";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          http: '*'                             | POST a.internal/x | HttpPattern
          jdbc: '*'                             | db.internal/shop  | JdbcPattern
          grpc: '*'                             | a.internal/a.B/C  | AddressPattern
          inbound: /**                          | /health           | InboundPattern
          method: a.B.*                         | a.B.c             | MethodPattern
          method: java.net.http.HttpClient.send* | java.net.http.HttpClient.sendAsync | MethodPattern
          """)
  void itIsReadInTheSelectorsSyntax(String selector, String except, String type) throws Exception {
    Rule rule = RulesReader.parse(file(selector, except)).rules.get(0);

    assertThat(rule.selector.except)
        .extracting(pattern -> pattern.getClass().getSimpleName())
        .containsExactly(type);
  }

  @Test
  void aPatternOfAnotherKindIsAnError() {
    assertThat(Samples.errors(file("method: a.B.*", "/health")))
        .singleElement()
        .asString()
        .contains("'except'", "a class and a method");
  }

  @Test
  void aRuleThatLeavesSomethingToLaterRulesDoesNotHideThem() throws Exception {
    assertThat(
            Samples.warnings(file("http: '*'", "a.internal") + "  - {name: b, http: a.internal}"))
        .isEmpty();
  }

  @Test
  void aPasswordInAnExceptedUrlIsNotShown() throws Exception {
    Rule rule =
        RulesReader.parse(file("jdbc: '*'", "'jdbc:mysql://ann:hunter2@db/shop'")).rules.get(0);

    assertThat(rule.effective().get("except")).isNotEmpty().doesNotContain("hunter2");
  }
}

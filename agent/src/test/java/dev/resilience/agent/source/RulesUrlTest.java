package dev.resilience.agent.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.policy.FakeClock;
import dev.resilience.agent.runtime.Environment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RulesUrlTest {
  private static String name(String url) {
    return RulesSource.at(url, new Environment(new FakeClock())).toString();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://localhost/rules.yml",
        "https://ann:secret@localhost/rules.yml?token=secret#secret",
        "https://ann:se@cr/et@localhost/rules.yml"
      })
  void theNameHasNeitherLoginNorQuery(String url) {
    assertThat(name(url)).isEqualTo("https://localhost/rules.yml");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://localhost/rules.yml?user=ann@example.com&token=secret",
        "https://ann:secret?secret@localhost/rules.yml",
        "https://ann:secret#secret@localhost/rules.yml"
      })
  void anAtSignAfterTheStartOfAQueryHidesBothSidesOfIt(String url) {
    assertThat(name(url)).matches("https://<hidden \\p{XDigit}{6}>");
  }
}

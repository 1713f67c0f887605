package dev.resilience.agent.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.observe.Watched;
import org.junit.jupiter.api.Test;

class ReportsTest {
  @Test
  void suggestTakesNoMoreHeapThanAReloadMay() throws Exception {
    String rules = "rules: [{name: a, http: a}]";
    Reports reports = new Reports(new Watched(rules).overview);
    reports.accepted("rules.yml", rules.getBytes(UTF_8));

    assertThat(reports.suggest(1 << 20).text).contains("name: a");
    assertThat(reports.suggest(1000).ok).isFalse();
    assertThat(reports.suggest(1000).text).contains("too little free heap");
  }
}

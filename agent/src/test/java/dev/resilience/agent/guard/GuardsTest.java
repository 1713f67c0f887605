package dev.resilience.agent.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.policy.Clock;
import dev.resilience.rules.read.RulesReader;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GuardsTest {
  @Test
  void aRuleKeepsStateForAThousandTargetsAndRetiresTheRest() throws Exception {
    Rulebook rulebook = new Rulebook(new Environment(Clock.SYSTEM));
    rulebook.apply(
        RulesReader.parse("rules: [{name: all, http: '*', circuitBreaker: true}]").rules,
        List.of());
    ActiveRule rule = rulebook.current().http.get(0);

    List<Guard> made =
        IntStream.range(0, 1500).mapToObj(host -> rule.guardFor("host" + host + ":80")).toList();

    assertThat(rule.guards()).hasSize(1000).noneMatch(Guard::isRetired).contains(made.get(1499));
    assertThat(made).filteredOn(Guard::isRetired).hasSize(500);
  }
}

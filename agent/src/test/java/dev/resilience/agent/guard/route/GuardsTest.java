package dev.resilience.agent.guard.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.IsolationPool;
import dev.resilience.agent.runtime.Clock;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.rules.read.RulesReader;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GuardsTest {
  @Test
  void aRuleKeepsStateForAThousandTargetsAndRetiresTheRest() throws Exception {
    Rulebook rulebook = new Rulebook(new Environment(Clock.SYSTEM), Long.MAX_VALUE);
    rulebook.apply(
        RulesReader.parse("rules: [{name: all, http: '*', circuitBreaker: true}]").rules,
        List.of());
    GuardedRule rule = rulebook.rules().get(0);

    List<Guard> made =
        IntStream.range(0, 1500).mapToObj(host -> rule.guardFor("host" + host + ":80")).toList();

    assertThat(rule.guards()).hasSize(1000).noneMatch(Guard::isRetired).contains(made.get(1499));
    assertThat(made).filteredOn(Guard::isRetired).hasSize(500);
  }

  @Test
  void allRulesShareOneBudgetAndTheRuleWithMostTargetsGivesWay() throws Exception {
    Rulebook rulebook = new Rulebook(new Environment(Clock.SYSTEM), 1 << 20);
    rulebook.apply(
        RulesReader.parse(
                "rules: [{name: few, http: a}, {name: many, http: '*', mode: shadow}, {name: more, http: '*'}]")
            .rules,
        List.of());
    List<GuardedRule> rules = rulebook.rules();
    List<Guard> few = List.of(rules.get(0).guardFor("a:1"), rules.get(0).guardFor("a:2"));

    for (int host = 0; host < 500; host++) {
      rules.get(1).guardFor("host" + host + ":80");
      rules.get(2).guardFor("host" + host + ":80");
    }

    assertThat(rulebook.guards()).hasSizeBetween(100, 128);
    assertThat(few).noneMatch(Guard::isRetired);
    assertThat(rules.get(2).guards()).anyMatch(guard -> guard.target.equals("host499:80"));
  }

  @Test
  void thePoolOfAGuardThatIsMadeAfterItsRuleHasGoneKeepsNoThread() throws Exception {
    Rulebook rulebook = new Rulebook(new Environment(Clock.SYSTEM));
    rulebook.apply(
        RulesReader.parse(
                "rules: [{name: gone, method: com.acme.Stock.get, bulkhead: {maxThreadPoolSize: 1, keepAliveDuration: 1h}}]")
            .rules,
        List.of());
    GuardedRule gone = rulebook.rules().get(0);
    rulebook.apply(List.of(), List.of());

    IsolationPool pool = gone.guardFor("target").plan().pool;
    CompletableFuture.runAsync(() -> {}, pool).join();
    await().until(() -> pool.threads() == 0);
  }
}

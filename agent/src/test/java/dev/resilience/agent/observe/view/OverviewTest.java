package dev.resilience.agent.observe.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.observe.Watched;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.LogSettings;
import dev.resilience.rules.read.InvalidRulesException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverviewTest {
  private final Watched watched =
      new Watched("rules: [{name: web, http: '*', circuitBreaker: true}]");
  private final Overview overview = watched.overview;

  OverviewTest() throws InvalidRulesException {}

  @Test
  void theOldestOutageComesFirstAndTheIdleLast() {
    watched.guard("a-idle");
    watched.answer(watched.guard("b-healthy"), 1);
    watched.fail(watched.guard("c-degraded"), "HTTP 503");
    watched.guard("e-cause").plan().breaker.trip("a test");
    watched.pass(1);
    watched.guard("d-effect").plan().breaker.trip("a test");

    assertThat(overview.guards().toString())
        .contains("2 of 5 dependencies are down, 1 degraded")
        .containsSubsequence("e-cause", "d-effect", "c-degraded", "b-healthy", "a-idle");
  }

  @Test
  void aFailureLeavesTheLastMinuteAndStaysInTheHistory() {
    watched.fail(watched.guard("a"), "HTTP 503");
    watched.pass(60);
    assertThat(overview.guards().toString()).contains("\"condition\":\"degraded\"");
    watched.pass(5);
    assertThat(overview.guards().toString()).contains("\"condition\":\"idle\"");
    assertThat(overview.history("web", "a").toString()).contains("null,1" + ",0".repeat(12) + "]");
  }

  @Test
  void aShadowRuleAboveAnEnforcingOneAddsNoDependency() throws Exception {
    watched.apply(
        "rules: [{name: trial, http: '*', mode: shadow}, {name: web, http: '*', circuitBreaker: true}]");
    for (GuardedRule rule : watched.rulebook.rules()) {
      watched.answer(rule.guardFor("well:80"), 1);
      watched.fail(rule.guardFor("ill:80"), "HTTP 503");
    }
    watched.rulebook.rules().get(1).guardFor("ill:80").plan().breaker.trip("a test");

    assertThat(new Situation(watched.rulebook).headline()).isEqualTo("1 of 2 dependencies is down");
  }

  @Test
  void anInboundPathIsNoDependency() throws Exception {
    watched.apply("rules: [{name: shop, inbound: /shop}, {name: web, http: '*'}]");
    watched.fail(watched.guard("/shop"), "HTTP 500");
    watched.fail(watched.rulebook.rules().get(1).guardFor("stock:80"), "HTTP 503");

    assertThat(new Situation(watched.rulebook).headline())
        .isEqualTo("1 of 1 dependency is degraded; 1 of 1 inbound path is degraded");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc | db:5432/shop | {name: own, jdbc: db/shop}, {name: all, jdbc: '*'} | false
          jdbc | db:5432/shop | {name: all, jdbc: '*', except: [db]} | false
          jdbc | db:5432/shop | {name: all, jdbc: other} | false
          jdbc | db:5432/shop | {name: own, jdbc: db, mode: shadow}, {name: all, jdbc: '*'} | true
          jdbc | db:5432/shop | {name: own, jdbc: db, when: {sql: 'a*'}}, {name: all, jdbc: '*'} | true
          http | shop:80 | {name: own, http: shop, mode: off}, {name: all, http: '*'} | false
          http | shop:80 | {name: own, http: shop/cart}, {name: all, http: '*'} | true
          """)
  void aGuardIsLeftOutOnceAReloadHasTakenAllItsCalls(
      String kind, String target, String rules, boolean isShown) throws Exception {
    watched.apply("rules: [{name: all, " + kind + ": '*', circuitBreaker: true}]");
    watched.guard(target).plan().breaker.trip("a test");
    watched.pass(1);
    watched.apply("rules: [" + rules + "]");

    assertThat(new Situation(watched.rulebook).rows).hasSize(isShown ? 1 : 0);
  }

  @Test
  void aPoolsClassIsShownOnlyUntilItsDatabaseIsKnown() throws Exception {
    watched.apply("rules: [{name: all, jdbc: '*'}]");
    watched.answer(watched.guard("other:5432/stock"), 1);
    watched.fail(watched.guard("com.acme.Pool"), "SQLState 08001");
    assertThat(new Situation(watched.rulebook).rows)
        .extracting(GuardSnapshot::label)
        .containsExactly("unknown-database-behind:com.acme.Pool", "other:5432/stock");

    watched.answer(watched.guard("com.acme.Pool"), 1);
    assertThat(new Situation(watched.rulebook).rows)
        .extracting(GuardSnapshot::label)
        .containsExactly("other:5432/stock");
  }

  @Test
  void aPoolThatFailsWithItsDatabaseIsNoSecondDependency() throws Exception {
    watched.apply("rules: [{name: all, jdbc: '*'}]");
    watched.fail(watched.guard("db:5432/shop"), "SQLState 08001");
    watched.fail(watched.guard("com.acme.Pool"), "SQLState 08001");
    assertThat(new Situation(watched.rulebook).headline())
        .isEqualTo("1 of 1 dependency is degraded");

    watched.pass(70);
    assertThat(new Situation(watched.rulebook).rows)
        .extracting(GuardSnapshot::label)
        .containsExactly("db:5432/shop");
  }

  @Test
  void theVersionIsTheChecksumOfTheRulesInForce() {
    overview.rules.accept("123456789".getBytes(StandardCharsets.UTF_8));

    assertThat(overview.rules.version()).isEqualTo("cbf43926"); // The check value of CRC-32.
  }

  @Test
  void theJournalKeepsTheLatestFiveHundredEvents() {
    for (int i = 1; i <= 600; i++) {
      watched.recentEvents.accept(Event.of(LogSettings.Level.WARN, "test", "number " + i));
    }
    assertThat(watched.recentEvents.after(0)).hasSize(500);
    assertThat(watched.recentEvents.after(598).values())
        .extracting(event -> event.message)
        .containsExactly("number 599", "number 600");
  }
}

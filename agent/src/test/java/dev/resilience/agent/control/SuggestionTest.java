package dev.resilience.agent.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.PastTraffic;
import dev.resilience.agent.runtime.Clock;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SuggestionTest {
  private final Rulebook rulebook = new Rulebook(new Environment(Clock.SYSTEM));
  private String yaml = "";
  private Evidence evidence = Evidence.NONE;

  private RulesFile inForce(String text) throws InvalidRulesException {
    yaml = text;
    RulesFile file = RulesReader.parse(text);
    List<GuardedRule> before = rulebook.rules();
    rulebook.apply(file.rules, file.fallbackJars);
    evidence = evidence.afterReload(before, rulebook.rules());
    return file;
  }

  /** The first rule sees these calls, and then watches for a day. */
  private Guard saw(String target, int calls, int atOnce, long millis) {
    Guard guard = justSaw(target, calls, atOnce, millis);
    PastTraffic.pass(guard, Duration.ofDays(1));
    return guard;
  }

  private Guard justSaw(String target, int calls, int atOnce, long millis) {
    Guard guard = rulebook.rules().get(0).guardFor(target);
    PastTraffic.healthy(guard, calls, atOnce, Duration.ofMillis(millis));
    return guard;
  }

  private String text() throws InvalidRulesException {
    return Suggestion.of(yaml.getBytes(UTF_8), rulebook.rules(), evidence);
  }

  private List<String> outline() throws InvalidRulesException {
    return suggested().stream()
        .map(rule -> rule.name + " " + rule.timeout + " " + rule.mode)
        .toList();
  }

  private List<Rule> suggested() throws InvalidRulesException {
    return RulesReader.parse(text()).rules;
  }

  @Test
  void numbersComeFromTheTailAndThePeakRateEachWithItsEvidence() throws Exception {
    inForce("rules: [{name: a, http: GET a.internal/x, mode: shadow}]");
    saw("a.internal:80", 100, 1, 600);

    Rule rule = suggested().get(0);
    assertThat(rule.timeout).isEqualTo(Duration.ofSeconds(30));
    assertThat(rule.bulkhead.auto).isTrue();
    assertThat(rule.circuitBreaker.slidingWindowSize).isEqualTo(100);
    assertThat(rule.mode).isEqualTo(Rule.Mode.ENFORCE);
    assertThat(rule.retry).isNull();
    assertThat(rule.selector.patterns(Kinds.HTTP)).hasToString("[GET a.internal/x]");
    assertThat(text())
        .contains("timeout: 30s  # median 600ms, p99 600ms", "auto  # 1 seen at once");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bulkhead: {maxConcurrentCalls: 4}               | 4
          policy: capped                                  | 4
          bulkhead: {maxConcurrentCalls: 25}              | 25
          bulkhead: true                                  | auto
          bulkhead: {maxConcurrentCalls: 4}, mode: shadow | auto
          """)
  void aBulkheadNumberThatTheUserWroteAndEnforcesIsKept(String settings, String limit)
      throws Exception {
    inForce(
        """
        policies: {capped: {bulkhead: {maxConcurrentCalls: 4}}}
        rules: [{name: all, http: '*', timeout: 10s, %s}]
        """
            .formatted(settings));
    saw("a:80", 100, 2, 5);

    Rule sized = suggested().get(0);
    assertThat(sized.name + " " + sized.timeout).isEqualTo("all-a-80 PT5S");
    assertThat(sized.effective()).containsEntry("bulkhead.maxConcurrentCalls", limit);
  }

  @Test
  void aBurstAndOneSlowCallStillFit() throws Exception {
    inForce("rules: [{name: a, method: a.B.c, circuitBreaker: {slowCallDurationThreshold: 1s}}]");
    saw("", 400, 80, 2);
    saw("", 1, 1, 8000);

    Rule rule = suggested().get(0);
    assertThat(text()).contains("80 seen at once");
    assertThat(rule.timeout).isEqualTo(Duration.ofSeconds(16));
    assertThat(rule.circuitBreaker.slowCallDurationThreshold).isGreaterThan(Duration.ofSeconds(8));
  }

  @Test
  void aCatchAllGivesBusyHostsTheirOwnRulesAndPutsTheirNumbersOnNoOther() throws Exception {
    inForce("rules: [{name: all, http: '*', mode: shadow, timeout: 10s}]");
    saw("fast:80", 200, 1, 5);
    saw("slow:443", 100, 1, 2000);
    saw("rare:80", 3, 1, 9000);

    assertThat(suggested())
        .extracting(
            rule ->
                rule.name
                    + " "
                    + rule.selector.patterns(Kinds.HTTP)
                    + " "
                    + rule.timeout
                    + " "
                    + rule.mode)
        .containsExactly(
            "all-fast-80 [fast:80] PT5S ENFORCE",
            "all-slow-443 [slow:443] PT30S ENFORCE",
            "all [*] PT10S SHADOW");
    assertThat(text()).contains("too little traffic seen: 3 healthy calls");
  }

  @Test
  void aGrpcCatchAllPutsOneHostsNumbersOnNoOther() throws Exception {
    inForce("rules: [{name: all, grpc: '*', mode: shadow, timeout: 10s}]");
    saw("fast:9090", 200, 1, 5);

    assertThat(suggested())
        .extracting(
            rule ->
                rule.name
                    + " "
                    + rule.selector.patterns(Kinds.GRPC)
                    + " "
                    + rule.timeout
                    + " "
                    + rule.mode)
        .containsExactly("all-fast-9090 [fast:9090] PT5S ENFORCE", "all [*] PT10S SHADOW");
  }

  @Test
  void manySmallTargetsAreSizedByTheMostDemandingAndNotByTheirSum() throws Exception {
    inForce("rules: [{name: all, http: '*'}]");
    for (int host = 0; host < 500; host++) {
      saw("h" + host + ":80", 8, 8, 10);
    }
    saw("heavy:80", 12, 12, 1000);

    assertThat(suggested()).hasSize(1);
    assertThat(text()).contains("12 seen at once at heavy:80");
    assertThat(suggested().get(0).timeout).isEqualTo(Duration.ofSeconds(30));
  }

  @Test
  void anOutageIsNotTakenForTheNormalState() throws Exception {
    inForce("rules: [{name: a, http: a, mode: shadow}]");
    Guard guard = saw("a:80", 100, 1, 5);
    for (int i = 0; i < 50; i++) {
      guard.counters.add(Count.FAILED);
    }
    assertThat(text()).contains("50 of 150 calls failed");
    assertThat(suggested().get(0).mode).isEqualTo(Rule.Mode.SHADOW);
  }

  @Test
  void aRuleStaysInShadowIfItWouldStartADrillOrDisplaceAnother() throws Exception {
    for (String rest : List.of("inject: {status: 503}}", "}, {name: b, http: '*', retry: true}")) {
      inForce("rules: [{name: a, http: a, mode: shadow, " + rest + "]");
      saw("a:80", 100, 1, 5);
      assertThat(suggested().get(0).timeout).isNotNull();
      assertThat(suggested().get(0).mode).isEqualTo(Rule.Mode.SHADOW);
    }
  }

  @Test
  void aRuleIsSizedAtOnceButStaysInShadowUntilItHasWatchedForADay() throws Exception {
    inForce("rules: [{name: all, http: '*', mode: shadow, timeout: 10s}]");
    Guard guard = justSaw("a:80", 100, 1, 5);
    PastTraffic.pass(guard, Duration.ofHours(23));

    assertThat(outline()).containsExactly("all-a-80 PT5S SHADOW", "all PT10S SHADOW");
    assertThat(text()).contains("watched for 23h, and it takes 24h");

    PastTraffic.pass(guard, Duration.ofHours(1));
    assertThat(outline()).containsExactly("all-a-80 PT5S ENFORCE", "all PT10S SHADOW");
  }

  @Test
  void aRuleThatEnforcesGetsNoTighterLimitFromAShortWatch() throws Exception {
    inForce("rules: [{name: a, http: a, timeout: 1m}]");
    justSaw("a:80", 100, 1, 5);

    assertThat(outline()).containsExactly("a PT1M ENFORCE");
    assertThat(suggested().get(0).circuitBreaker).isNull();
    assertThat(suggested().get(0).bulkhead).isNull();
    assertThat(text()).contains("the timeout would be 5s");
  }

  @Test
  void aCallThatIsStillInFlightSizesTheTimeoutAndKeepsTheRuleInShadow() throws Exception {
    inForce("rules: [{name: a, http: a, mode: shadow}]");
    PastTraffic.unfinished(saw("a:80", 100, 1, 5), Duration.ofSeconds(40));

    assertThat(outline()).containsExactly("a PT1M20S SHADOW");
    assertThat(text()).contains("slowest 40s and still in flight");
  }

  @Test
  void aLoadedSuggestionIsSuggestedAgainAndEnforcedADayAfterTheWatchBegan() throws Exception {
    inForce("rules: [{name: all, http: '*', mode: shadow, timeout: 10s}]");
    PastTraffic.pass(justSaw("a:80", 100, 7, 100), Duration.ofHours(20));
    String first = text();

    inForce(first);
    assertThat(text()).isEqualTo(first);

    PastTraffic.pass(justSaw("a:80", 1, 1, 1), Duration.ofHours(4));
    assertThat(outline()).containsExactly("all-a-80 PT10S ENFORCE", "all PT10S SHADOW");
    assertThat(text()).contains("sized from 106 calls", "7 seen at once");
  }

  @Test
  void aSecondSuggestionAddsNoRulesPastTheFirstTwenty() throws Exception {
    inForce("rules: [{name: all, jdbc: '*', mode: shadow}]");
    for (int host = 0; host < 25; host++) {
      saw("db" + host + ":5432/shop", 100, 1, 5);
    }
    List<String> first = outline();
    assertThat(first).hasSize(21).allMatch(rule -> rule.endsWith("PT5S ENFORCE"));

    inForce(text());
    assertThat(outline()).isEqualTo(first);
  }

  @Test
  void aTargetWhoseRuleStandsBelowAShadowCatchAllGetsNoSecondRule() throws Exception {
    inForce("rules: [{name: all, http: '*', mode: shadow}, {name: a, http: 'a:80', timeout: 9s}]");
    saw("a:80", 100, 2, 5);

    assertThat(outline()).containsExactly("all null SHADOW", "a PT9S ENFORCE");
  }

  @Test
  void aCatchAllStaysInShadowWhileOneOfItsTargetsDoes() throws Exception {
    inForce("rules: [{name: all, http: '*', mode: shadow}]");
    saw("a:80", 60, 1, 5);
    saw("b:80", 60, 1, 5);
    justSaw("new:80", 100, 1, 9000);

    assertThat(outline()).containsExactly("all-new-80 PT30S SHADOW", "all PT5S SHADOW");
  }

  @Test
  void anotherTargetsRuleThatEnforcesDoesNotKeepARuleInShadow() throws Exception {
    inForce("rules: [{name: a, http: 'a:80', mode: shadow}, {name: b, http: 'b:80'}]");
    saw("a:80", 100, 1, 5);

    assertThat(outline()).containsExactly("a PT5S ENFORCE", "b null ENFORCE");
  }

  @Test
  void evidenceFollowsARuleThatIsRenamedRemovedForAWhileAndSplit() throws Exception {
    inForce("rules: [{name: first, http: '*.shop', mode: shadow}]");
    saw("a.shop:80", 100, 1, 100);
    saw("b.shop:80", 100, 1, 200);

    inForce("rules: [{name: second, http: '*.shop', mode: shadow}]");
    assertThat(text()).contains("sized from 200 calls to 2 targets");

    inForce("rules: []");
    inForce(
        """
        rules:
          - {name: a, http: GET a.shop/x, mode: shadow}
          - {name: b, http: b.shop, mode: shadow}
          - {name: c, http: c.shop, mode: shadow}
        """);
    assertThat(outline()).containsExactly("a PT10S ENFORCE", "b PT20S ENFORCE", "c null SHADOW");
  }

  @Test
  void evidenceFollowsARenamedMethodRule() throws Exception {
    inForce("rules: [{name: first, method: a.B.c, mode: shadow}]");
    saw("", 100, 1, 100);

    inForce(
        "rules: [{name: second, method: a.B.c, mode: shadow}, {name: other, method: a.B.d, mode: shadow}]");
    assertThat(outline()).containsExactly("second PT10S ENFORCE", "other null SHADOW");
  }

  @Test
  void aWiderRuleTakesOverTheSlowestCallButNotTheTimeWatched() throws Exception {
    inForce("rules: [{name: narrow, http: GET a/x, mode: shadow}]");
    saw("a:80", 100, 1, 20_000);

    inForce("rules: [{name: wide, http: a, mode: shadow}]");
    justSaw("a:80", 100, 1, 5);
    assertThat(outline()).containsExactly("wide PT40S SHADOW");
  }

  @ParameterizedTest
  @ValueSource(strings = {"except: a/reports", "when: {thread: web-*}"})
  void aRuleThatLeftCallsOutHasNotWatchedThem(String narrowing) throws Exception {
    inForce("rules: [{name: all, http: '*', mode: shadow, " + narrowing + "}]");
    saw("a:80", 100, 1, 5);
    inForce(text());
    assertThat(outline()).containsExactly("all-a-80 PT5S ENFORCE", "all null SHADOW");

    inForce("rules: [{name: wide, http: '*', mode: shadow}]");
    justSaw("a:80", 100, 1, 5);
    assertThat(outline()).containsExactly("wide-a-80 PT5S SHADOW", "wide null SHADOW");
  }

  @Test
  void onlyTheBusiestTargetsAreKeptAcrossReloads() throws Exception {
    for (int reload = 0; reload < 4; reload++) {
      inForce("rules: [{name: r" + reload + ", http: '*', mode: shadow}]");
      for (int host = 0; host < 400; host++) {
        justSaw("h" + reload + "-" + host + ":80", reload == 0 && host == 0 ? 100 : 1, 1, 5);
      }
    }
    inForce("rules: [{name: last, http: '*', mode: shadow}]");

    assertThat(evidence.of(rulebook.rules().get(0)))
        .hasSize(Evidence.MOST_KEPT)
        .anyMatch(seen -> seen.target.equals("h0-0:80"));
  }

  @Test
  void allElseStaysAsWrittenAndNoPlaceholderIsFilledIn() throws Exception {
    RulesFile before =
        inForce(
            """
            ---
            policies:
              base: &base
                circuit-breaker: {failure_rate_threshold: 30%, SLIDING_WINDOW_SIZE: 7}
                timeout: 9s
            rules:
              - <<: *base
                name: a
                http: ["GET,HEAD a/x", b]
                when: {header: {X-Key: "${java.home}"}}
                bulkhead: {shared: both, maxConcurrentCalls: 3}
                timeout: false
                fallback:
                  - response:
                      headers: {}
                      body: |
                        "é" \\ # two
                        lines
              - {name: b, method: a.B.c, policy: base, failedResults: [null, "null", !!str false]}
            log: {format: json}
            """);
    saw("a:80", 100, 1, 5);

    List<Rule> after = suggested();
    assertThat(text()).contains("${java.home}", "format: json");
    assertThat(after.get(1).effective()).isEqualTo(before.rules.get(1).effective());
    assertThat(after.get(0).effective().entrySet())
        .filteredOn(entry -> !before.rules.get(0).effective().entrySet().contains(entry))
        .extracting(entry -> entry.getKey())
        .containsExactly("circuitBreaker.minimumNumberOfCalls", "circuitBreaker.slidingWindowSize");
    assertThat(after.get(0).effective().keySet())
        .isEqualTo(before.rules.get(0).effective().keySet());
  }
}

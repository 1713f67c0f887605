package dev.resilience.agent.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.Count;
import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.PastTraffic;
import dev.resilience.agent.guard.Rulebook;
import dev.resilience.agent.policy.Clock;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SuggestionTest {
  private final Rulebook rulebook = new Rulebook(new Environment(Clock.SYSTEM));
  private String yaml = "";

  private RulesFile inForce(String text) throws InvalidRulesException {
    yaml = text;
    RulesFile file = RulesReader.parse(text);
    rulebook.apply(file.rules, file.fallbackJars);
    return file;
  }

  private Guard saw(String target, int calls, int atOnce, long millis) {
    Guard guard = rulebook.current().all.get(0).guardFor(target);
    PastTraffic.healthy(guard, calls, atOnce, Duration.ofMillis(millis));
    return guard;
  }

  private String text() {
    return Suggestion.of(yaml.getBytes(UTF_8), rulebook.current().all);
  }

  private List<Rule> suggested() throws InvalidRulesException {
    return RulesReader.parse(text()).rules;
  }

  @Test
  void numbersComeFromTheTailAndThePeakRateEachWithItsEvidence() throws Exception {
    inForce("rules: [{name: a, http: GET a.internal/x, mode: shadow}]");
    saw("a.internal:80", 100, 1, 600);

    Rule rule = suggested().get(0);
    assertThat(rule.timeout).isEqualTo(Duration.ofSeconds(2));
    assertThat(rule.bulkhead.maxConcurrentCalls).isEqualTo(120);
    assertThat(rule.circuitBreaker.slidingWindowSize).isEqualTo(100);
    assertThat(rule.mode).isEqualTo(Rule.Mode.ENFORCE);
    assertThat(rule.retry).isNull();
    assertThat(rule.http).hasToString("[GET a.internal/x]");
    assertThat(text()).contains("timeout: 2s  # p99 600ms", "peak 100 calls/s x p99 600ms = 60");
  }

  @Test
  void aBurstAndOneSlowCallStillFit() throws Exception {
    inForce("rules: [{name: a, method: a.B.c, circuitBreaker: {slowCallDurationThreshold: 1s}}]");
    saw("", 400, 80, 2);
    saw("", 1, 1, 8000);

    Rule rule = suggested().get(0);
    assertThat(rule.bulkhead.maxConcurrentCalls).isEqualTo(160);
    assertThat(rule.timeout).isEqualTo(Duration.ofSeconds(12));
    assertThat(rule.circuitBreaker.slowCallDurationThreshold).isGreaterThan(Duration.ofSeconds(8));
  }

  @Test
  void aCatchAllGivesBusyHostsTheirOwnRulesAndPutsTheirNumbersOnNoOther() throws Exception {
    inForce("rules: [{name: all, http: '*', mode: shadow, timeout: 10s}]");
    saw("fast:80", 200, 1, 5);
    saw("slow:443", 100, 1, 2000);
    saw("rare:80", 3, 1, 9000);

    assertThat(suggested())
        .extracting(rule -> rule.name + " " + rule.http + " " + rule.timeout + " " + rule.mode)
        .containsExactly(
            "all-fast-80 [fast:80] PT1S ENFORCE",
            "all-slow-443 [slow:443] PT6S ENFORCE",
            "all [*] PT10S SHADOW");
    assertThat(text()).contains("too little traffic seen: 3 healthy calls");
  }

  @Test
  void aGrpcCatchAllPutsOneHostsNumbersOnNoOther() throws Exception {
    inForce("rules: [{name: all, grpc: '*', mode: shadow, timeout: 10s}]");
    saw("fast:9090", 200, 1, 5);

    assertThat(suggested())
        .extracting(rule -> rule.name + " " + rule.grpc + " " + rule.timeout + " " + rule.mode)
        .containsExactly("all-fast-9090 [fast:9090] PT1S ENFORCE", "all [*] PT10S SHADOW");
  }

  @Test
  void manySmallTargetsAreSizedByTheMostDemandingAndNotByTheirSum() throws Exception {
    inForce("rules: [{name: all, http: '*'}]");
    for (int host = 0; host < 500; host++) {
      saw("h" + host + ":80", 8, 8, 10);
    }
    saw("heavy:80", 12, 12, 1000);

    assertThat(suggested()).hasSize(1);
    assertThat(suggested().get(0).bulkhead.maxConcurrentCalls).isEqualTo(24);
    assertThat(suggested().get(0).timeout).isEqualTo(Duration.ofSeconds(3));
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

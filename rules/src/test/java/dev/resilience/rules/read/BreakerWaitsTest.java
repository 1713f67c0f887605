package dev.resilience.rules.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.Samples;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BreakerWaitsTest {
  private static BreakerSettings breaker(String keys) throws InvalidRulesException {
    return Samples.rule("http: a, circuitBreaker: {" + keys + "}").circuitBreaker;
  }

  /** A rule with these breaker keys, set over a policy that has the inherited ones. */
  private static BreakerSettings over(String inherited, String keys) throws InvalidRulesException {
    String yaml =
        "policies: {p: {circuitBreaker: {%s}}}\n".formatted(inherited)
            + Samples.fileWith("http: a, timeout: 1s, policy: p, circuitBreaker: {" + keys + "}");
    assertThat(Samples.warnings(yaml)).isEmpty();
    return RulesReader.parse(yaml).rules.get(0).circuitBreaker;
  }

  @Test
  void theOpenWaitIsAutoUnlessItIsADuration() throws Exception {
    assertThat(breaker("waitDurationInOpenState: auto").waitDurationInOpenState).isNull();
    assertThat(breaker("enableExponentialBackoff: false").waitDurationInOpenState).isNull();
    assertThat(breaker("waitDurationInOpenState: 7s").waitDurationInOpenState).hasSeconds(7);
    assertThat(Samples.rule("http: a, circuitBreaker: true").effective())
        .containsEntry("circuitBreaker.waitDurationInOpenState", "auto");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "enableExponentialBackoff: true",
        "exponentialBackoffMultiplier: 3",
        "exponentialMaxWaitDurationInOpenState: 2m"
      })
  void backoffStartsFromThirtySecondsUnlessAutoIsSetOverIt(String backoff) throws Exception {
    String auto = "waitDurationInOpenState: auto";
    for (BreakerSettings settings :
        List.of(breaker(backoff), over("", backoff), over(auto, backoff))) {
      assertThat(settings.waitDurationInOpenState).hasSeconds(30);
      assertThat(settings.enableExponentialBackoff).isTrue();
    }
    assertThat(over(backoff, auto).waitDurationInOpenState).isNull();
    assertThat(over(backoff, "enableExponentialBackoff: false").waitDurationInOpenState).isNull();
    assertThat(
            Samples.warnings(
                Samples.fileWith(
                    "http: a, timeout: 1s, circuitBreaker: {" + auto + ", " + backoff + "}")))
        .singleElement()
        .asString()
        .contains("has no effect, because the wait is auto");
  }

  @Test
  void aLongestWaitBelowTheFirstThirtySecondsIsAnError() {
    assertThat(
            Samples.errors(
                Samples.fileWith(
                    "http: a, circuitBreaker: {exponentialMaxWaitDurationInOpenState: 5s}")))
        .singleElement()
        .asString()
        .contains("is shorter than");
  }

  @Test
  void waitWhileOpenIsUnsetOrOffOrADuration() throws Exception {
    assertThat(breaker("").waitWhileOpen).isNull();
    assertThat(breaker("waitWhileOpen: false").waitWhileOpen).isZero();
    assertThat(breaker("waitWhileOpen: 5m").waitWhileOpen).isEqualTo(Duration.ofMinutes(5));
  }
}

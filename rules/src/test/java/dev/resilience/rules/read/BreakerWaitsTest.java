package dev.resilience.rules.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.Samples;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BreakerWaitsTest {
  private static BreakerSettings breaker(String keys) throws InvalidRulesException {
    return Samples.rule("http: a, circuitBreaker: {" + keys + "}").circuitBreaker;
  }

  @Test
  void waitWhileOpenIsUnsetOrOffOrADuration() throws Exception {
    assertThat(breaker("").waitWhileOpen).isNull();
    assertThat(breaker("waitWhileOpen: false").waitWhileOpen).isZero();
    assertThat(breaker("waitWhileOpen: 5m").waitWhileOpen).isEqualTo(Duration.ofMinutes(5));
  }
}

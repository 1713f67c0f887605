package dev.resilience.agent.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.observe.Watched;
import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.rules.read.InvalidRulesException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LeaseTest {
  private final Watched watched = new Watched(rules("fleet: true"));
  private final RateLimiter limiter = watched.guard("a:80").plan().limiter;
  private final Lease lease = new Lease("a", limiter);

  LeaseTest() throws InvalidRulesException {}

  private static String rules(String more) {
    return """
        fleet: {redis: "redis://localhost:6379"}
        rules: [{name: a, http: a, rateLimiter: {limitForPeriod: 400, %s}}]
        """
        .formatted(more);
  }

  @Test
  void aShareThatComesAfterTheRuleHasLeftTheFleetIsNotTaken() throws Exception {
    watched.apply(rules("fleet: false"));
    lease.limiter.takeShare(7);
    assertThat(watched.guard("a:80").plan().limiter.available()).isEqualTo(400);
  }

  @Test
  void aShareThatComesAfterAReloadKeepsTheNewPeriod() throws Exception {
    watched.apply(rules("fleet: true, limitRefreshPeriod: 1m"));
    lease.limiter.takeShare(7);
    assertThat(limiter.available()).isEqualTo(7);
    assertThat(limiter.settings().limitRefreshPeriod).isEqualTo(Duration.ofMinutes(1));
  }
}

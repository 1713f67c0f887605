package dev.resilience.agent.policy;

import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.RateLimiterSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;

/** Settings from the keys of one section, as a user would write them. */
public final class Sections {
  private Sections() {}

  public static BreakerSettings breaker(String keys) {
    return rule("circuitBreaker", keys).circuitBreaker;
  }

  public static RetrySettings retry(String keys) {
    return rule("retry", keys).retry;
  }

  public static RateLimiterSettings rateLimiter(String keys) {
    return rule("rateLimiter", keys).rateLimiter;
  }

  private static Rule rule(String section, String keys) {
    try {
      return RulesReader.parse("rules: [{name: r, http: '*', %s: {%s}}]".formatted(section, keys))
          .rules
          .get(0);
    } catch (InvalidRulesException e) {
      throw new AssertionError(keys, e);
    }
  }
}

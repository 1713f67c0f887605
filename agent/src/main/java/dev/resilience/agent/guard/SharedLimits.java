package dev.resilience.agent.guard;

import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.agent.runtime.Clock;
import dev.resilience.rules.BulkheadSettings;
import dev.resilience.rules.RateLimiterSettings;
import dev.resilience.rules.Rule;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The bulkheads and rate limiters that rules share by name. */
public final class SharedLimits {
  private final Map<String, Bulkheads> bulkheads = new ConcurrentHashMap<>();
  private final Map<String, RateLimiter> limiters = new ConcurrentHashMap<>();
  private final Clock clock;

  /** How many JVMs share the fleet-wide limits, as last seen. */
  public volatile int fleetSize = 1;

  public SharedLimits(Clock clock) {
    this.clock = clock;
  }

  /** A shadow rule changes no call, so it may not use up the permits of one that enforces. */
  private static String key(Rule rule, String name) {
    return (rule.mode == Rule.Mode.SHADOW ? "shadow " : "real ") + name;
  }

  Bulkheads bulkhead(Rule rule, String name, BulkheadSettings settings) {
    return bulkheads.computeIfAbsent(key(rule, name), key -> new Bulkheads(name, settings));
  }

  /** What a new limiter starts with. In a fleet that is an equal part, until it has a lease. */
  RateLimiterSettings firstShare(RateLimiterSettings settings) {
    return settings.fleet
        ? settings.withLimit(Math.max(1, settings.limitForPeriod / fleetSize))
        : settings;
  }

  RateLimiter limiter(Rule rule, String name, RateLimiterSettings settings) {
    return limiters.computeIfAbsent(key(rule, name), key -> new RateLimiter(settings, clock));
  }

  /** Forgets the names that no rule gives any longer. */
  public void retain(List<Rule> rules) {
    Set<String> bulkheadKeys = new HashSet<>();
    Set<String> limiterKeys = new HashSet<>();
    for (Rule rule : rules) {
      if (rule.bulkhead != null && rule.bulkhead.shared != null) {
        bulkheadKeys.add(key(rule, rule.bulkhead.shared));
      }
      if (rule.rateLimiter != null && rule.rateLimiter.shared != null) {
        limiterKeys.add(key(rule, rule.rateLimiter.shared));
      }
    }
    bulkheads.keySet().retainAll(bulkheadKeys);
    limiters.keySet().retainAll(limiterKeys);
  }
}

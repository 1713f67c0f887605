package dev.resilience.it.hunt.generate;

import java.util.LinkedHashMap;
import java.util.Map;

/** Generates the sections that every kind of rule can have. */
final class Policies {
  /** Is longer than a healthy call and a slow one, and shorter than a freeze of the JVM. */
  private static final String ROOMY_TIMEOUT = "1000ms";

  private final Dice dice;
  private final Strictness strictness;
  private final boolean roomy;

  Policies(Dice dice, Scenario scenario) {
    this.dice = dice;
    strictness = scenario.strictness();
    roomy = dice.chance(scenario.disturbance() == Disturbance.FREEZE ? 60 : 10);
  }

  /** New settings: a mode, and some of breaker, bulkhead, rate limit, timeout and shedding. */
  Map<String, String> limits() {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("mode", mode());
    if (strictness == Strictness.UNREACHED) {
      settings.put("circuitBreaker.slidingWindowSize", "1000");
      settings.put("circuitBreaker.minimumNumberOfCalls", "1000");
      settings.put("bulkhead.maxConcurrentCalls", "8");
      settings.put("rateLimiter.limitForPeriod", "100000");
      settings.put("timeout", timeout());
      return settings;
    }
    maybe(65, settings, "timeout", timeout());
    maybe(2, settings, "shed.cpu", "50%");
    maybe(10, settings, "per", dice.oneOf("rule", "target"));
    if (dice.chance(50)) {
      breaker(settings);
    }
    if (dice.chance(35)) {
      settings.put("bulkhead.maxConcurrentCalls", dice.oneOf("1", "1", "2", "auto"));
      if (!settings.containsValue("auto")) {
        maybe(30, settings, "bulkhead.maxWaitDuration", "50ms");
      }
    }
    if (dice.chance(15)) {
      settings.put("rateLimiter.limitForPeriod", dice.oneOf("1", "2", "4"));
      settings.put("rateLimiter.limitRefreshPeriod", dice.oneOf("50ms", "300ms"));
      maybe(30, settings, "rateLimiter.timeoutDuration", "60ms");
    }
    return settings;
  }

  String timeout() {
    if (strictness == Strictness.UNREACHED) {
      return "3600000ms";
    }
    return roomy ? ROOMY_TIMEOUT : dice.oneOf("60ms", "120ms", "120ms", "200ms");
  }

  void retry(Map<String, String> settings, boolean declaredIdempotent) {
    settings.put("retry.maxAttempts", dice.oneOf("2", "3"));
    settings.put("retry.waitDuration", dice.oneOf("1ms", "20ms"));
    maybe(30, settings, "retry.budget", "false");
    if (declaredIdempotent) {
      settings.put("retry.idempotent", "true");
    }
  }

  /** Only for calls that are safe to run twice at once, or that the agent can tell are not. */
  void hedge(Map<String, String> settings, boolean declaredIdempotent) {
    settings.put("hedge.delay", strictness == Strictness.UNREACHED ? "1h" : "40ms");
    if (declaredIdempotent) {
      settings.put("hedge.idempotent", "true");
    }
  }

  void maybeUseThreadPool(int percent, Map<String, String> settings) {
    if (strictness != Strictness.UNREACHED && dice.chance(percent)) {
      settings.keySet().removeIf(key -> key.startsWith("bulkhead."));
      settings.put("bulkhead.maxThreadPoolSize", dice.oneOf("1", "2"));
      settings.put("bulkhead.queueCapacity", dice.oneOf("0", "1"));
    }
  }

  void maybeInject(Map<String, String> settings, String key, String value) {
    if (strictness != Strictness.UNREACHED && dice.chance(8)) {
      settings.put("inject.rate", dice.oneOf("30%", "60%"));
      if (dice.chance(70)) {
        settings.put("inject." + key, value);
      } else {
        settings.put("inject.delay", "150ms");
      }
    }
  }

  void maybe(int percent, Map<String, String> settings, String key, String value) {
    if (dice.chance(percent)) {
      settings.put(key, value);
    }
  }

  private String mode() {
    return switch (strictness) {
      case SHADOW -> "shadow";
      case UNREACHED -> "enforce";
      case TIGHT -> dice.chance(90) ? "enforce" : dice.oneOf("shadow", "forcedOpen", "\"off\"");
    };
  }

  private void breaker(Map<String, String> settings) {
    String window = dice.oneOf("1", "2", "4");
    settings.put("circuitBreaker.slidingWindowSize", window);
    settings.put("circuitBreaker.minimumNumberOfCalls", window);
    settings.put("circuitBreaker.permittedNumberOfCallsInHalfOpenState", dice.oneOf("1", "2"));
    settings.put("circuitBreaker.waitDurationInOpenState", dice.oneOf("50ms", "300ms", "auto"));
    maybe(15, settings, "circuitBreaker.slidingWindowType", "TIME_BASED");
    maybe(20, settings, "circuitBreaker.slowCallDurationThreshold", "100ms");
    maybe(15, settings, "circuitBreaker.waitWhileOpen", dice.oneOf("100ms", "400ms", "false"));
    maybe(10, settings, "circuitBreaker.rampUp", "200ms");
    maybe(10, settings, "circuitBreaker.automaticTransitionFromOpenToHalfOpenEnabled", "true");
  }
}

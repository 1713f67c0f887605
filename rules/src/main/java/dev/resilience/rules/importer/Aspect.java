package dev.resilience.rules.importer;

import dev.resilience.rules.schema.Spelling;
import org.jspecify.annotations.Nullable;

/** Resilience4j's kinds of instance, outermost first, with the keys that Spring binds for each. */
enum Aspect {
  RETRY(
      "retry",
      "retry.annotation.Retry",
      "maxAttempts waitDuration enableExponentialBackoff exponentialBackoffMultiplier exponentialMaxWaitDuration enableRandomizedWait randomizedWaitFactor retryExceptions ignoreExceptions"),
  BREAKER(
      "circuitbreaker",
      "circuitbreaker.annotation.CircuitBreaker",
      "slidingWindowType slidingWindowSize minimumNumberOfCalls failureRateThreshold slowCallDurationThreshold slowCallRateThreshold waitDurationInOpenState enableExponentialBackoff exponentialBackoffMultiplier exponentialMaxWaitDurationInOpenState permittedNumberOfCallsInHalfOpenState maxWaitDurationInHalfOpenState automaticTransitionFromOpenToHalfOpenEnabled initialState recordExceptions ignoreExceptions"),
  RATE_LIMITER(
      "ratelimiter",
      "ratelimiter.annotation.RateLimiter",
      "limitForPeriod limitRefreshPeriod timeoutDuration"),
  TIME_LIMITER(
      "timelimiter", "timelimiter.annotation.TimeLimiter", "timeoutDuration cancelRunningFuture"),
  BULKHEAD("bulkhead", "bulkhead.annotation.Bulkhead", "maxConcurrentCalls maxWaitDuration"),
  THREAD_POOL(
      "threadpoolbulkhead",
      "bulkhead.annotation.Bulkhead",
      "maxThreadPoolSize coreThreadPoolSize queueCapacity keepAliveDuration");

  final String prefix;
  final String annotation;
  private final String carried;

  Aspect(String prefix, String annotation, String carried) {
    this.prefix = prefix;
    this.annotation = "io.github.resilience4j." + annotation;
    this.carried = " baseconfig " + Spelling.normal(carried) + " ";
  }

  /** Says why a key, in its normal spelling, is not imported, or returns null if it is. */
  @Nullable String whyNotImported(String key) {
    if (key.indexOf(' ') < 0 && carried.contains(" " + key + " ")) {
      return null;
    }
    switch (key) {
      case "registerhealthindicator":
      case "allowhealthindicatortofail":
      case "eventconsumerbuffersize":
      case "subscribeforevents":
      case "writablestacktraceenabled":
      case "ignoreclassbindingexceptions":
        return "it decides nothing about a call";
      case "recordfailurepredicate":
      case "ignoreexceptionpredicate":
      case "retryexceptionpredicate":
        return "the agent runs no predicate; list the exceptions instead";
      case "recordresultpredicate":
      case "resultpredicate":
        return "the agent runs no predicate; see failedResults";
      case "intervalbifunction":
      case "consumeresultbeforeretryattempt":
      case "contextpropagators":
      case "failaftermaxattempts":
      case "transitiontostateafterwaitduration":
      case "enablerandomizedwait":
      case "randomizedwaitfactor":
        return "the agent has no such setting here";
      case "ringbuffersizeinclosedstate":
        return renamed("slidingWindowSize");
      case "ringbuffersizeinhalfopenstate":
        return renamed("permittedNumberOfCallsInHalfOpenState");
      case "maxretryattempts":
        return renamed("maxAttempts");
      default:
        return "Resilience4j 2.4 has no such key here";
    }
  }

  private static String renamed(String key) {
    return "Resilience4j 2.4 ignores this old key; if your version reads it, rename it to "
        + key
        + " and import again";
  }
}

package dev.resilience.rules.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import io.github.resilience4j.common.CompositeCustomizer;
import io.github.resilience4j.common.bulkhead.configuration.CommonBulkheadConfigurationProperties;
import io.github.resilience4j.common.bulkhead.configuration.CommonThreadPoolBulkheadConfigurationProperties;
import io.github.resilience4j.common.circuitbreaker.configuration.CommonCircuitBreakerConfigurationProperties;
import io.github.resilience4j.common.ratelimiter.configuration.CommonRateLimiterConfigurationProperties;
import io.github.resilience4j.common.retry.configuration.CommonRetryConfigurationProperties;
import io.github.resilience4j.common.timelimiter.configuration.CommonTimeLimiterConfigurationProperties;
import io.github.resilience4j.core.functions.Either;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

/** Spring Boot reads and binds seeded files, Resilience4j builds its configs, and we must agree. */
class Resilience4jOracleTest {
  private static final String[] KEYS = {
    "circuitbreaker slidingWindowType TIME_BASED count-based",
    "circuitbreaker slidingWindowSize 5 200",
    "circuitbreaker minimumNumberOfCalls 3 150",
    "circuitbreaker failureRateThreshold 12.5 100",
    "circuitbreaker slowCallRateThreshold 1 80",
    "circuitbreaker slowCallDurationThreshold 2000 PT3S",
    "circuitbreaker waitDurationInOpenState 1500 2S",
    "circuitbreaker enableExponentialBackoff true on false",
    "circuitbreaker exponentialBackoffMultiplier 2 3",
    "circuitbreaker exponentialMaxWaitDurationInOpenState 5s 7000ms",
    "circuitbreaker permittedNumberOfCallsInHalfOpenState 3 7",
    "circuitbreaker maxWaitDurationInHalfOpenState 0 1m",
    "circuitbreaker automaticTransitionFromOpenToHalfOpenEnabled yes false",
    "circuitbreaker recordExceptions java.io.IOException java.io.IOException,java.lang.Error",
    "circuitbreaker ignoreExceptions java.io.EOFException java.lang.Error",
    "retry maxAttempts 2 6",
    "retry waitDuration 160 8s",
    "retry enableExponentialBackoff true true false",
    "retry exponentialBackoffMultiplier 2 3",
    "retry exponentialMaxWaitDuration 9s 20s",
    "retry enableRandomizedWait true false",
    "retry randomizedWaitFactor 0.1 0.9",
    "retry retryExceptions java.io.IOException java.lang.Error",
    "retry ignoreExceptions java.io.EOFException",
    "ratelimiter limitForPeriod 1 70",
    "ratelimiter limitRefreshPeriod 1h 250",
    "ratelimiter timeoutDuration 0 3s",
    "timelimiter timeoutDuration 30 1d",
    "bulkhead maxConcurrentCalls 1 90",
    "bulkhead maxWaitDuration 10 20000us",
    "thread-pool-bulkhead queueCapacity 0 9",
    "thread-pool-bulkhead keepAliveDuration 5 1s",
  };

  @TempDir Path folder;

  @Test
  void importedRulesHaveTheSettingsThatResilience4jWouldUse() throws Exception {
    for (int seed = 0; seed < Imports.RUNS / 20; seed++) {
      Random random = new Random(seed);
      Path file =
          Files.createDirectory(folder.resolve("s" + seed)).resolve("application.properties");
      String pool = seed % 2 == 0 ? "bulkhead" : "thread-pool-bulkhead";
      String source =
          "spring.profiles.active="
              + Imports.pick(random, "prod", "eu", "eu,prod", "all", "")
              + "\nspring.profiles.group.all=prod,eu\n";
      for (String aspect : List.of("circuitbreaker", "retry", "ratelimiter", "timelimiter", pool)) {
        String prefix = "resilience4j." + aspect;
        source +=
            prefix
                + ".instances.backendA.eventConsumerBufferSize=9\n"
                + prefix
                + ".configs.base.eventConsumerBufferSize=9\n";
        source += random.nextBoolean() ? prefix + ".instances.backendA.base-config=base\n" : "";
      }
      source +=
          document(random, pool, 3)
              + "#---\nspring.config.activate.on-profile="
              + Imports.pick(
                  random, "prod", "!eu", "prod & !eu", "default", "x,eu", "(x | prod) & eu")
              + "\n"
              + document(random, pool, 8);
      Files.writeString(
          file.resolveSibling("application-eu.properties"), document(random, pool, 12));
      Rule rule = Imports.rule(Imports.text(file, source), "backendA");
      StandardEnvironment spring = new StandardEnvironment();
      spring
          .getPropertySources()
          .addFirst(
              new MapPropertySource(
                  "test", Map.of("spring.config.location", file.toUri().toString())));
      ConfigDataEnvironmentPostProcessor.applyTo(spring);
      try {
        compareBreaker(Binder.get(spring), rule);
        compareRetry(Binder.get(spring), rule.retry);
        compareLimits(Binder.get(spring), rule, pool);
      } catch (AssertionError e) {
        throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
      }
    }
  }

  private static String document(Random random, String pool, int oneIn) {
    StringBuilder text = new StringBuilder();
    for (String owner :
        List.of("configs.default", "configs.base", "configs.backendA", "instances.backendA")) {
      for (String line : random.nextInt(4) == 0 ? new String[0] : KEYS) {
        String[] words = line.split(" ", -1);
        if (random.nextInt(oneIn) == 0
            && (!words[0].endsWith("bulkhead") || words[0].equals(pool))) {
          String key = words[1].replaceAll("[A-Z]", Imports.pick(random, "$0", "-$0", "_$0"));
          text.append(
              "resilience4j.%s.%s.%s=%s\n"
                  .formatted(
                      words[0],
                      owner,
                      random.nextBoolean() ? key : key.toLowerCase(Locale.ROOT),
                      words[2 + random.nextInt(words.length - 2)]));
        }
      }
    }
    return text.toString();
  }

  private static void compareBreaker(Binder binder, Rule rule) throws Exception {
    var all =
        binder.bindOrCreate(
            "resilience4j.circuitbreaker", CommonCircuitBreakerConfigurationProperties.class);
    var theirs =
        all.createCircuitBreakerConfig(
            "backendA", all.getInstances().get("backendA"), new CompositeCustomizer<>(List.of()));
    BreakerSettings ours = rule.circuitBreaker;
    assertThat(ours.slidingWindowType.name()).isEqualTo(theirs.getSlidingWindowType().name());
    assertThat(ours.slidingWindowSize).isEqualTo(theirs.getSlidingWindowSize());
    // Resilience4j caps this when it makes the window.
    int cap =
        ours.slidingWindowType == BreakerSettings.WindowType.COUNT_BASED
            ? ours.slidingWindowSize
            : Integer.MAX_VALUE;
    assertThat(ours.minimumNumberOfCalls)
        .isEqualTo(Math.min(cap, theirs.getMinimumNumberOfCalls()));
    assertThat(ours.failureRateThreshold).isEqualTo(theirs.getFailureRateThreshold());
    assertThat(ours.slowCallRateThreshold).isEqualTo(theirs.getSlowCallRateThreshold());
    assertThat(ours.slowCallDurationThreshold).isEqualTo(theirs.getSlowCallDurationThreshold());
    assertThat(ours.permittedNumberOfCallsInHalfOpenState)
        .isEqualTo(theirs.getPermittedNumberOfCallsInHalfOpenState());
    Duration halfOpen = theirs.getMaxWaitDurationInHalfOpenState();
    assertThat(ours.maxWaitDurationInHalfOpenState)
        .isEqualTo(halfOpen.isZero() ? Duration.ofDays(3650) : halfOpen);
    assertThat(ours.automaticTransitionFromOpenToHalfOpenEnabled)
        .isEqualTo(theirs.isAutomaticTransitionFromOpenToHalfOpenEnabled());
    for (int round = 0; round < 8; round++) {
      double wait =
          ours.waitDurationInOpenState.toMillis()
              * Math.pow(
                  ours.enableExponentialBackoff ? ours.exponentialBackoffMultiplier : 1, round);
      assertThat(Math.min(wait, (double) ours.exponentialMaxWaitDurationInOpenState.toMillis()))
          .isCloseTo(
              (double) theirs.getWaitIntervalFunctionInOpenState().apply(round + 1), within(20.0));
    }
    for (Throwable thrown : samples()) {
      assertThat(listed(rule.failures.recordExceptions, thrown))
          .isEqualTo(theirs.getRecordExceptionPredicate().test(thrown));
      assertThat(listed(rule.failures.ignoreExceptions, thrown))
          .isEqualTo(theirs.getIgnoreExceptionPredicate().test(thrown));
    }
  }

  private static void compareRetry(Binder binder, RetrySettings ours) throws Exception {
    var all = binder.bindOrCreate("resilience4j.retry", CommonRetryConfigurationProperties.class);
    // The registry makes the configs first, which fills in what they inherit.
    all.getConfigs()
        .forEach(
            (name, config) ->
                all.createRetryConfig(config, new CompositeCustomizer<>(List.of()), name));
    var theirs = all.createRetryConfig("backendA", new CompositeCustomizer<>(List.of()));
    assertThat(ours.maxAttempts).isEqualTo(theirs.getMaxAttempts());
    assertThat(ours.budget).isNull();
    assertThat(ours.jitter).isIn(RetrySettings.Jitter.NONE, RetrySettings.Jitter.RANDOMIZED);
    double spread = ours.jitter == RetrySettings.Jitter.NONE ? 0 : ours.randomizedWaitFactor;
    double cap = (double) ours.exponentialMaxWaitDuration.toMillis();
    for (int retry = 1; retry < ours.maxAttempts; retry++) {
      double wait =
          ours.waitDuration.toMillis() * Math.pow(ours.exponentialBackoffMultiplier, retry - 1);
      // Their randomness takes no seed. 1,000 draws miss a 5% edge once in 10^22 runs.
      var drawn = new java.util.LongSummaryStatistics();
      for (int draw = 0; draw < (spread == 0 ? 2 : 1000); draw++) {
        drawn.accept(theirs.getIntervalBiFunction().apply(retry, Either.left(new IOException())));
      }
      assertThat((double) drawn.getMin())
          .isCloseTo(Math.min(cap, wait * (1 - spread)), within(wait * spread / 10 + 2));
      if (wait * (1 + spread) <= cap + 1 || spread == 0) {
        assertThat((double) drawn.getMax())
            .isCloseTo(Math.min(cap, wait * (1 + spread)), within(wait * spread / 10 + 2));
      }
      assertThat((double) drawn.getMax()).isLessThanOrEqualTo(cap + 2);
    }
    for (Throwable thrown : samples()) {
      assertThat(
              (ours.retryExceptions.isEmpty() || listed(ours.retryExceptions, thrown))
                  && !listed(ours.ignoreExceptions, thrown))
          .isEqualTo(theirs.getExceptionPredicate().test(thrown));
    }
  }

  private static void compareLimits(Binder binder, Rule rule, String pool) {
    var limiter =
        binder
            .bindOrCreate(
                "resilience4j.ratelimiter", CommonRateLimiterConfigurationProperties.class)
            .createRateLimiterConfig("backendA", new CompositeCustomizer<>(List.of()));
    long scale = Math.max(1, 1_000_000 / limiter.getLimitRefreshPeriod().toNanos());
    assertThat((long) rule.rateLimiter.limitForPeriod)
        .isEqualTo(limiter.getLimitForPeriod() * scale);
    assertThat(rule.rateLimiter.limitRefreshPeriod)
        .isEqualTo(limiter.getLimitRefreshPeriod().multipliedBy(scale));
    assertThat(rule.rateLimiter.timeoutDuration).isEqualTo(limiter.getTimeoutDuration());
    assertThat(rule.timeout)
        .isEqualTo(
            binder
                .bindOrCreate(
                    "resilience4j.timelimiter", CommonTimeLimiterConfigurationProperties.class)
                .createTimeLimiterConfig("backendA")
                .getTimeoutDuration());
    if (pool.equals("bulkhead")) {
      var all =
          binder.bindOrCreate("resilience4j.bulkhead", CommonBulkheadConfigurationProperties.class);
      var theirs =
          all.createBulkheadConfig(
              all.getInstances().get("backendA"), new CompositeCustomizer<>(List.of()), "backendA");
      assertThat(rule.bulkhead.maxConcurrentCalls).isEqualTo(theirs.getMaxConcurrentCalls());
      assertThat(rule.bulkhead.maxWaitDuration).isEqualTo(theirs.getMaxWaitDuration());
    } else {
      var theirs =
          binder
              .bindOrCreate(
                  "resilience4j." + pool, CommonThreadPoolBulkheadConfigurationProperties.class)
              .createThreadPoolBulkheadConfig("backendA", new CompositeCustomizer<>(List.of()));
      assertThat(rule.bulkhead.threadPool.maxThreadPoolSize)
          .isEqualTo(theirs.getMaxThreadPoolSize());
      assertThat(rule.bulkhead.threadPool.coreThreadPoolSize)
          .isEqualTo(theirs.getCoreThreadPoolSize());
      assertThat(rule.bulkhead.threadPool.queueCapacity).isEqualTo(theirs.getQueueCapacity());
      assertThat(rule.bulkhead.threadPool.keepAliveDuration)
          .isEqualTo(theirs.getKeepAliveDuration());
    }
  }

  private static List<Throwable> samples() {
    return List.of(
        new IOException(),
        new java.io.EOFException(),
        new AssertionError(),
        new IllegalArgumentException());
  }

  private static boolean listed(List<String> classes, Throwable thrown) throws Exception {
    for (String name : classes) {
      if (Class.forName(name).isInstance(thrown)) {
        return true;
      }
    }
    return false;
  }
}

package dev.resilience.rules.importer;

import static org.assertj.core.api.Assertions.assertThat;

import com.netflix.config.ConfigurationManager;
import com.netflix.hystrix.HystrixCommandKey;
import com.netflix.hystrix.HystrixCommandProperties;
import com.netflix.hystrix.HystrixThreadPoolKey;
import com.netflix.hystrix.HystrixThreadPoolProperties;
import com.netflix.hystrix.strategy.properties.HystrixPropertiesFactory;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.Rule;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hystrix resolves seeded properties through Archaius, and we must agree. */
class HystrixOracleTest {
  private static final String[] KEYS = {
    "command circuitBreaker.enabled true true false",
    "command circuitBreaker.forceOpen false true",
    "command circuitBreaker.forceClosed false true",
    "command circuitBreaker.requestVolumeThreshold 4 70",
    "command circuitBreaker.errorThresholdPercentage 1 100",
    "command circuitBreaker.sleepWindowInMilliseconds 1 60000",
    "command metrics.rollingStats.timeInMilliseconds 1000 30000",
    "command execution.isolation.strategy THREAD SEMAPHORE",
    "command execution.isolation.semaphore.maxConcurrentRequests 1 200",
    "command execution.isolation.thread.timeoutInMilliseconds 250 9000",
    "command execution.timeout.enabled true false",
    "threadpool coreSize 2 30",
    "threadpool maximumSize 5 40",
    "threadpool allowMaximumSizeToDivergeFromCoreSize true false",
    "threadpool maxQueueSize -1 3 100",
    "threadpool queueSizeRejectionThreshold 3 50",
    "threadpool keepAliveTimeMinutes 2 9",
  };

  @Test
  void importedRulesHaveTheSettingsThatHystrixWouldUse(@TempDir Path folder) throws Exception {
    for (int seed = 0; seed < Imports.RUNS / 6; seed++) {
      Random random = new Random(seed);
      String name = "Api#get.v" + seed + "(String)";
      Map<String, String> properties =
          new TreeMap<>(
              Map.of("hystrix.command." + name + ".threadPoolKeyOverride", "pool" + seed));
      for (String line : seed == 0 ? new String[0] : KEYS) {
        String[] words = line.split(" ", -1);
        for (String owner : List.of("default", words[0].equals("command") ? name : "pool" + seed)) {
          if (random.nextInt(3) == 0) {
            properties.put(
                "hystrix." + words[0] + "." + owner + "." + words[1],
                words[2 + random.nextInt(words.length - 2)]);
          }
        }
      }
      String source =
          properties.entrySet().stream().map(Object::toString).collect(Collectors.joining("\n"));
      properties.forEach(ConfigurationManager.getConfigInstance()::setProperty);
      try {
        compare(Imports.rule(Imports.text(folder.resolve("config.properties"), source), name));
      } finally {
        properties.keySet().forEach(ConfigurationManager.getConfigInstance()::clearProperty);
      }
    }
  }

  private static void compare(Rule rule) {
    HystrixCommandProperties theirs =
        HystrixPropertiesFactory.getCommandProperties(
            HystrixCommandKey.Factory.asKey(rule.name), null);
    boolean enabled = theirs.circuitBreakerEnabled().get();
    assertThat(rule.mode == Rule.Mode.FORCED_OPEN)
        .isEqualTo(enabled && theirs.circuitBreakerForceOpen().get());
    assertThat(rule.circuitBreaker != null)
        .isEqualTo(enabled && !theirs.circuitBreakerForceClosed().get());
    if (rule.circuitBreaker != null) {
      assertThat(rule.circuitBreaker.slidingWindowType)
          .isEqualTo(BreakerSettings.WindowType.TIME_BASED);
      assertThat(rule.circuitBreaker.slidingWindowSize * 1000)
          .isEqualTo(theirs.metricsRollingStatisticalWindowInMilliseconds().get());
      assertThat(rule.circuitBreaker.minimumNumberOfCalls)
          .isEqualTo(theirs.circuitBreakerRequestVolumeThreshold().get());
      assertThat(rule.circuitBreaker.failureRateThreshold)
          .isEqualTo((double) theirs.circuitBreakerErrorThresholdPercentage().get());
      assertThat(rule.circuitBreaker.waitDurationInOpenState)
          .hasMillis(theirs.circuitBreakerSleepWindowInMilliseconds().get());
      assertThat(rule.circuitBreaker.permittedNumberOfCallsInHalfOpenState).isOne();
    }
    assertThat(rule.timeout)
        .isEqualTo(
            theirs.executionTimeoutEnabled().get()
                ? Duration.ofMillis(theirs.executionTimeoutInMilliseconds().get())
                : null);
    if (theirs.executionIsolationStrategy().get()
        == HystrixCommandProperties.ExecutionIsolationStrategy.SEMAPHORE) {
      assertThat(rule.bulkhead.threadPool).isNull();
      assertThat(rule.bulkhead.maxConcurrentCalls)
          .isEqualTo(theirs.executionIsolationSemaphoreMaxConcurrentRequests().get());
      return;
    }
    HystrixThreadPoolProperties pool =
        HystrixPropertiesFactory.getThreadPoolProperties(
            HystrixThreadPoolKey.Factory.asKey(
                theirs.executionIsolationThreadPoolKeyOverride().get()),
            null);
    int queue = Math.max(0, pool.maxQueueSize().get());
    int threshold = pool.queueSizeRejectionThreshold().get();
    assertThat(rule.bulkhead.threadPool.coreThreadPoolSize).isEqualTo(pool.coreSize().get());
    assertThat(rule.bulkhead.threadPool.queueCapacity).isEqualTo(Math.min(queue, threshold));
    assertThat(rule.bulkhead.threadPool.maxThreadPoolSize)
        .isEqualTo(queue < threshold ? pool.actualMaximumSize() : pool.coreSize().get());
    if (rule.bulkhead.threadPool.maxThreadPoolSize > pool.coreSize().get()) {
      assertThat(rule.bulkhead.threadPool.keepAliveDuration)
          .hasMinutes(pool.keepAliveTimeMinutes().get());
    }
  }
}
